<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN">
  <context>
    <name>Crossglass</name>
    <message>
      <source>The model repeats itself here.</source>
      <translation>模型在这里重复了。</translation>
    </message>
    <message>
      <source>The model did not come to an end, and was stopped.</source>
      <translation>模型没有自行结束，已被中止。</translation>
    </message>
    <message>
      <source>These words seem to be missing from the translation.</source>
      <translation>译文中似乎漏掉了这些词。</translation>
    </message>
    <message>
      <source>This seems to have been left untranslated.</source>
      <translation>这部分似乎没有翻译。</translation>
    </message>
    <message>
      <source>This number is not the same in source and translation.</source>
      <translation>这个数字在原文和译文中不一致。</translation>
    </message>
    <message>
      <source>This name seems to be missing from the translation.</source>
      <translation>译文中似乎漏掉了这个名字。</translation>
    </message>
    <message>
      <source>The model could not write a character here.</source>
      <translation>模型无法写出此处的一个字符。</translation>
    </message>
    <message>
      <source>The model dropped this, so it was put back. Check its place.</source>
      <translation>模型漏掉了这部分，现已补回。请检查位置是否正确。</translation>
    </message>
    <message>
      <source>Many tasks, translation out of English among them</source>
      <translation>多种任务，其中包括从英语译出</translation>
    </message>
    <message>
      <source>Following instructions; translation was one task of very many</source>
      <translation>遵循指令；翻译只是众多任务之一</translation>
    </message>
    <message>
      <source>Continuing English text and chatting; never for translation</source>
      <translation>续写英文和对话；从未针对翻译训练</translation>
    </message>
    <message>
      <source>Its bridge alone, for German to English; both parents are frozen</source>
      <translation>只训练了桥接层，用于德译英；两个父模型均已冻结</translation>
    </message>
    <message>
      <source>Everyday sentences only; its encoder, Multilingual MiniLM, and its GPT are frozen</source>
      <translation>仅限日常句子；其编码器（多语言 MiniLM）和 GPT 均已冻结</translation>
    </message>
    <message>
      <source>Giving sentences of like meaning like vectors, in 50 languages</source>
      <translation>让 50 种语言中意思相近的句子得到相近的向量</translation>
    </message>
    <message>
      <source>Translation, in this direction only</source>
      <translation>翻译，仅限这一方向</translation>
    </message>
    <message>
      <source>Translation among 60 languages, on a Qwen3 base</source>
      <translation>60 种语言间的翻译，以 Qwen3 为基座</translation>
    </message>
    <message>
      <source>Translation among 33 languages</source>
      <translation>33 种语言间的翻译</translation>
    </message>
    <message>
      <source>All three styles, German to English</source>
      <translation>三种架构对比：德译英</translation>
    </message>
    <message>
      <source>Chinese and English, both ways</source>
      <translation>中英互译</translation>
    </message>
    <message>
      <source>Imported by you</source>
      <translation>由你导入</translation>
    </message>
    <message>
      <source>Something unexpected went wrong ({name}). Your text is kept.</source>
      <translation>发生了意外错误（{name}）。你的文本已保留。</translation>
    </message>
    <message>
      <source>GPT-style</source>
      <translation>GPT 式</translation>
    </message>
    <message>
      <source>T5-style</source>
      <translation>T5 式</translation>
    </message>
    <message>
      <source>Hybrid</source>
      <translation>混合式</translation>
    </message>
    <message>
      <source>Encoder-only</source>
      <translation>仅编码器</translation>
    </message>
    <message>
      <source>English</source>
      <translation>英语</translation>
    </message>
    <message>
      <source>The mean of all heads is a poor guide to which word became which. These links come from the few heads that tracked known words when the model was installed. For a GPT they are heads of its self-attention, looking back at the source.</source>
      <translation>对所有注意力头取平均，很难看出哪个词译成了哪个词。这里的连线来自少数几个头：安装模型时，它们准确跟踪了已知的词对。对 GPT 而言，它们是回看原文的自注意力头。</translation>
    </message>
    <message>
      <source>Matrix</source>
      <translation>矩阵</translation>
    </message>
    <message>
      <source>Alignment</source>
      <translation>对齐</translation>
    </message>
    <message>
      <source>Show a matrix, not ribbons</source>
      <translation>用矩阵代替连线显示</translation>
    </message>
    <message>
      <source>Which word became which</source>
      <translation>哪个词译成了哪个词</translation>
    </message>
    <message>
      <source>Each row is a word being read or written, and its colours show where that step looked. Hatching is the causal mask: words that did not exist yet. The bars on the right show what went to hidden sinks. Attention is evidence of what a model used, not an explanation of why.</source>
      <translation>每一行是正在读或写的一个词，颜色表示这一步在看哪里。斜线区域是因果掩码，即当时还不存在的词。右侧的条形表示被隐藏的汇聚点占去的份额。注意力是模型用到了什么的证据，而不是对原因的解释。</translation>
    </message>
    <message>
      <source>Kind of attention</source>
      <translation>注意力类型</translation>
    </message>
    <message>
      <source>Layer</source>
      <translation>层</translation>
    </message>
    <message>
      <source>Head</source>
      <translation>头</translation>
    </message>
    <message>
      <source>Tokens</source>
      <translation>词元</translation>
    </message>
    <message>
      <source>Raw</source>
      <translation>原始值</translation>
    </message>
    <message>
      <source>Attention</source>
      <translation>注意力</translation>
    </message>
    <message>
      <source>Show the model's own tokens, not words</source>
      <translation>显示模型自己的词元，而不是单词</translation>
    </message>
    <message>
      <source>Show the prompt, first and end tokens too, with nothing rescaled</source>
      <translation>同时显示提示词、首词元和结束词元，不做任何缩放</translation>
    </message>
    <message>
      <source>Where the model looks, as it writes each word</source>
      <translation>模型写每个词时在看哪里</translation>
    </message>
    <message>
      <source>All layers</source>
      <translation>所有层</translation>
    </message>
    <message>
      <source>All heads</source>
      <translation>所有头</translation>
    </message>
    <message>
      <source>Layer {n}</source>
      <translation>第 {n} 层</translation>
    </message>
    <message>
      <source>Head {n}</source>
      <translation>第 {n} 头</translation>
    </message>
    <message>
      <source>At each step the model gives every token a probability. Choose a step on the left, then click another candidate: the translation carries on from there. For a hybrid, the last column shows what its GPT alone gave the same token, and so how much the bridge changed.</source>
      <translation>模型在每一步都会给每个词元一个概率。先在左侧选一步，再点击另一个候选，翻译就从那里继续。对于混合式模型，最后一列是它的 GPT 单独给同一词元的概率，由此可见桥接层改变了多少。</translation>
    </message>
    <message>
      <source>Undo</source>
      <translation>撤销</translation>
    </message>
    <message>
      <source>Token</source>
      <translation>词元</translation>
    </message>
    <message>
      <source>Chance</source>
      <translation>概率</translation>
    </message>
    <message>
      <source>Candidates</source>
      <translation>候选</translation>
    </message>
    <message>
      <source>Click a candidate to carry on from it</source>
      <translation>点击一个候选，从那里继续翻译</translation>
    </message>
    <message>
      <source>Its GPT alone would have written {token}</source>
      <translation>单靠它的 GPT 会写出 {token}</translation>
    </message>
    <message>
      <source>GPT alone</source>
      <translation>仅 GPT</translation>
    </message>
    <message>
      <source>Candidate</source>
      <translation>候选</translation>
    </message>
    <message>
      <source>In the mix</source>
      <translation>混合权重</translation>
    </message>
    <message>
      <source>Each token's vector runs down the line on the left, the residual path. Every block reads it and adds its result back. Only attention moves information between tokens. Click an attention block to see its heatmap.</source>
      <translation>每个词元的向量沿左侧的线（残差通路）向下流动。每个模块读取它，再把结果加回去。只有注意力能在词元之间传递信息。点击注意力模块可查看它的热力图。</translation>
    </message>
    <message>
      <source>Feed-forward</source>
      <translation>前馈网络</translation>
    </message>
    <message>
      <source>Causal self-attention</source>
      <translation>因果自注意力</translation>
    </message>
    <message>
      <source>{style}: {total} parameters, {tables} of them in token tables</source>
      <translation>{style}：共 {total} 个参数，其中 {tables} 在词表中</translation>
    </message>
    <message>
      <source>, {width} wide</source>
      <translation>，宽度 {width}</translation>
    </message>
    <message>
      <source>norm</source>
      <translation>归一化</translation>
    </message>
    <message>
      <source>Cross-attention</source>
      <translation>交叉注意力</translation>
    </message>
    <message>
      <source>Self-attention</source>
      <translation>自注意力</translation>
    </message>
    <message>
      <source>Encoder</source>
      <translation>编码器</translation>
    </message>
    <message>
      <source>Decoder</source>
      <translation>解码器</translation>
    </message>
    <message>
      <source>Bridge</source>
      <translation>桥接层</translation>
    </message>
    <message>
      <source>{count}, {heads} heads</source>
      <translation>{count}，{heads} 个头</translation>
    </message>
    <message>
      <source>first token</source>
      <translation>首词元</translation>
    </message>
    <message>
      <source>prompt</source>
      <translation>提示词</translation>
    </message>
    <message>
      <source>end token</source>
      <translation>结束词元</translation>
    </message>
    <message>
      <source>A figure can be: {formats}.</source>
      <translation>图的格式可以是：{formats}。</translation>
    </message>
    <message>
      <source>Layer {layer}, head {head}: entropy {bits:.1f} bits</source>
      <translation>第 {layer} 层第 {head} 头：熵 {bits:.1f} 比特</translation>
    </message>
    <message>
      <source>One thumbnail for each head: layers run down, heads across. A few heads follow the source word by word, and most do something else. Low entropy means a head looks at one place. Click one to open it.</source>
      <translation>每个头一张缩略图：纵向是层，横向是头。少数头逐词跟随原文，多数头另有用途。熵低表示这个头只看一处。点击即可打开。</translation>
    </message>
    <message>
      <source>Order</source>
      <translation>排序</translation>
    </message>
    <message>
      <source>Mute</source>
      <translation>屏蔽</translation>
    </message>
    <message>
      <source>Silence the chosen head, or let it speak again</source>
      <translation>屏蔽所选的头，或恢复它</translation>
    </message>
    <message>
      <source>Heads</source>
      <translation>注意力头</translation>
    </message>
    <message>
      <source>, aligns {share:.0%} of probe words</source>
      <translation>，对齐了 {share:.0%} 的探测词</translation>
    </message>
    <message>
      <source>By layer</source>
      <translation>按层</translation>
    </message>
    <message>
      <source>By entropy</source>
      <translation>按熵</translation>
    </message>
    <message>
      <source>By alignment score</source>
      <translation>按对齐得分</translation>
    </message>
    <message>
      <source>Click a head to open it</source>
      <translation>点击一个头即可打开</translation>
    </message>
    <message>
      <source>This attention has {layers} layers of {heads} heads, counted from 0.</source>
      <translation>这种注意力有 {layers} 层，每层 {heads} 个头，从 0 开始计数。</translation>
    </message>
    <message>
      <source>all layers</source>
      <translation>所有层</translation>
    </message>
    <message>
      <source>layer {n}</source>
      <translation>第 {n} 层</translation>
    </message>
    <message>
      <source>mean of heads</source>
      <translation>各头平均</translation>
    </message>
    <message>
      <source>head {n}</source>
      <translation>第 {n} 头</translation>
    </message>
    <message>
      <source>Link strength, from the heads that align</source>
      <translation>连接强度，来自负责对齐的头</translation>
    </message>
    <message>
      <source>Sinks hidden, rows rescaled</source>
      <translation>已隐藏汇聚点，各行重新归一</translation>
    </message>
    <message>
      <source>Raw attention</source>
      <translation>原始注意力</translation>
    </message>
    <message>
      <source>, by word</source>
      <translation>，按词合并</translation>
    </message>
    <message>
      <source>Causal decoder</source>
      <translation>因果解码器</translation>
    </message>
    <message>
      <source>Cross</source>
      <translation>交叉</translation>
    </message>
    <message>
      <source>Encoder-only model</source>
      <translation>仅编码器模型</translation>
    </message>
    <message>
      <source>Word alignment</source>
      <translation>词对齐</translation>
    </message>
    <message>
      <source>{name} has no {kind} attention.</source>
      <translation>{name} 没有 {kind} 注意力。</translation>
    </message>
    <message>
      <source>masked: it comes later</source>
      <translation>已掩码：它出现在后面</translation>
    </message>
    <message>
      <source>The source is read once: by the encoder, or in a GPT's first step, the prefill. Each later token is one more pass through the decoder. Greedy decoding guesses names and loops ahead, and tokens that share a pass show as dips. With the KV cache off, every pass repeats all the earlier ones.</source>
      <translation>原文只读一遍：由编码器来读，或在 GPT 的第一步（预填充）中读。之后每个词元都要再过一遍解码器。贪心解码会提前猜测名称和重复的内容，共用一次计算的词元在图中显示为低谷。关闭 KV 缓存后，每一遍都要重做之前的全部计算。</translation>
    </message>
    <message>
      <source>Milliseconds for each token</source>
      <translation>每个词元的毫秒数</translation>
    </message>
    <message>
      <source>tokenise</source>
      <translation>分词</translation>
    </message>
    <message>
      <source>ms a token; dotted: cache on</source>
      <translation>毫秒/词元；虚线：开启缓存</translation>
    </message>
    <message>
      <source>ms a token; dotted: no experiment</source>
      <translation>毫秒/词元；虚线：不做实验</translation>
    </message>
    <message>
      <source>ms a step, shared by {n} sentences</source>
      <translation>毫秒/步，由 {n} 个句子共用</translation>
    </message>
    <message>
      <source>tokens per second</source>
      <translation>词元/秒</translation>
    </message>
    <message>
      <source>to first token</source>
      <translation>首词元耗时</translation>
    </message>
    <message>
      <source>These words were given, not generated</source>
      <translation>这些词是给定的，不是生成的</translation>
    </message>
    <message>
      <source>encode</source>
      <translation>编码</translation>
    </message>
    <message>
      <source>prefill</source>
      <translation>预填充</translation>
    </message>
    <message>
      <source>An encoder-only model writes nothing: it turns text into vectors, and like meanings get like vectors in any language. The score is the cosine between source and translation. The map flattens hundreds of dimensions into two, so trust only what is close.</source>
      <translation>仅编码器模型不生成文字：它把文本变成向量，无论哪种语言，意思相近则向量相近。得分是原文与译文向量的余弦值。这张图把几百个维度压成两维，因此只有彼此靠近的点才可信。</translation>
    </message>
    <message>
      <source>Its attention</source>
      <translation>它的注意力</translation>
    </message>
    <message>
      <source>Download ({size})</source>
      <translation>下载（{size}）</translation>
    </message>
    <message>
      <source>A small encoder-only model can score how well the meaning came through.</source>
      <translation>一个小型的仅编码器模型可以评估译文保留了多少原意。</translation>
    </message>
    <message>
      <source>Meaning score: {score:.2f}</source>
      <translation>语义得分：{score:.2f}</translation>
    </message>
    <message>
      <source>Which leg of the way through English</source>
      <translation>经由英语转译的哪一段</translation>
    </message>
    <message>
      <source>Replay</source>
      <translation>回放</translation>
    </message>
    <message>
      <source>Watch this sentence being written, token by token</source>
      <translation>逐个词元观看这句话的生成过程</translation>
    </message>
    <message>
      <source>Step</source>
      <translation>步</translation>
    </message>
    <message>
      <source>Step {step} of {total} · KV cache {size:.2f} MB</source>
      <translation>第 {step}/{total} 步 · KV 缓存 {size:.2f} MB</translation>
    </message>
    <message>
      <source>Beam search and path verification try several continuations side by side. The top row was kept and the rest were dropped; a stronger tint is a likelier token. Click a finished alternative to use it.</source>
      <translation>束搜索和路径验证会同时尝试多种续写。最上面一行被保留，其余被舍弃；颜色越深，词元的概率越高。点击一个已完成的备选译文即可采用。</translation>
    </message>
    <message>
      <source>Search again</source>
      <translation>重新搜索</translation>
    </message>
    <message>
      <source>Other translations, with their mean chance a token</source>
      <translation>其他译文及其词元平均概率</translation>
    </message>
    <message>
      <source>No other path finished</source>
      <translation>没有其他路径完成</translation>
    </message>
    <message>
      <source>Search</source>
      <translation>搜索</translation>
    </message>
    <message>
      <source>This sentence's search was not recorded</source>
      <translation>这句话的搜索过程没有记录</translation>
    </message>
    <message>
      <source>Other translations</source>
      <translation>其他译文</translation>
    </message>
    <message>
      <source>{pair} needs {names}.</source>
      <translation>{pair} 需要 {names}。</translation>
    </message>
    <message>
      <source>Waiting for another install to finish…</source>
      <translation>正在等待另一个安装完成…</translation>
    </message>
    <message>
      <source>Downloading {model}: {done} of {total}</source>
      <translation>正在下载 {model}：{done} / {total}</translation>
    </message>
    <message>
      <source>Preparing {model}…</source>
      <translation>正在准备 {model}…</translation>
    </message>
    <message>
      <source>Trying {model} out…</source>
      <translation>正在试运行 {model}…</translation>
    </message>
    <message>
      <source>Not every style has a model for {pair}.</source>
      <translation>并非每种架构都有 {pair} 的模型。</translation>
    </message>
    <message>
      <source>Not now</source>
      <translation>暂不</translation>
    </message>
    <message>
      <source>More to try, downloaded once and then offline:</source>
      <translation>还可以试试这些，下载一次即可离线使用：</translation>
    </message>
    <message>
      <source>Repair</source>
      <translation>修复</translation>
    </message>
    <message>
      <source>The files of {name} are damaged.</source>
      <translation>{name} 的文件已损坏。</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>知道了</translation>
    </message>
    <message>
      <source>Use the best model</source>
      <translation>使用最佳模型</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Export this view as a figure or as numbers</source>
      <translation>把此视图导出为图或数据</translation>
    </message>
    <message>
      <source>What does this show?</source>
      <translation>这里显示的是什么？</translation>
    </message>
    <message>
      <source>Enlarge</source>
      <translation>放大</translation>
    </message>
    <message>
      <source>Export</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>Model</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Meaning</source>
      <translation>语义</translation>
    </message>
    <message>
      <source>Latency</source>
      <translation>耗时</translation>
    </message>
    <message>
      <source>Tinted words are in no other column. These models differ in training as well as in architecture, so a gap between them is not the architecture's alone. The cleanest comparison is the hybrid against its own GPT.</source>
      <translation>带底色的词在其他栏中没有出现。这些模型不仅架构不同，训练也不同，所以差距不能全归于架构。最公平的比较是混合式模型与它自己的 GPT。</translation>
    </message>
    <message>
      <source>tokens/s</source>
      <translation>词元/秒</translation>
    </message>
    <message>
      <source>parameters</source>
      <translation>参数量</translation>
    </message>
    <message>
      <source>memory</source>
      <translation>内存</translation>
    </message>
    <message>
      <source>meaning</source>
      <translation>语义</translation>
    </message>
    <message>
      <source>Waiting its turn…</source>
      <translation>等待运行…</translation>
    </message>
    <message>
      <source>No model of this style translates {pair}.</source>
      <translation>这种架构没有能翻译 {pair} 的模型。</translation>
    </message>
    <message>
      <source>Translation</source>
      <translation>译文</translation>
    </message>
    <message>
      <source>Trained for: {purpose}</source>
      <translation>训练目标：{purpose}</translation>
    </message>
    <message>
      <source>Not downloaded yet</source>
      <translation>尚未下载</translation>
    </message>
    <message>
      <source>Reference</source>
      <translation>参考译文</translation>
    </message>
    <message>
      <source>Paste a reference translation, to score each column by chrF</source>
      <translation>粘贴参考译文，即可用 chrF 给每一栏打分</translation>
    </message>
    <message>
      <source>No model</source>
      <translation>无模型</translation>
    </message>
    <message>
      <source>Examples</source>
      <translation>示例</translation>
    </message>
    <message>
      <source>{precision}, {size}, {speed:.0f} tokens/s</source>
      <translation>{precision}，{size}，{speed:.0f} 词元/秒</translation>
    </message>
    <message>
      <source>Strategy</source>
      <translation>策略</translation>
    </message>
    <message>
      <source>Precision</source>
      <translation>精度</translation>
    </message>
    <message>
      <source>Use this prompt</source>
      <translation>使用此提示词</translation>
    </message>
    <message>
      <source>Beam search</source>
      <translation>束搜索</translation>
    </message>
    <message>
      <source>Greedy</source>
      <translation>贪心</translation>
    </message>
    <message>
      <source>Top-N sampling</source>
      <translation>Top-N 采样</translation>
    </message>
    <message>
      <source>Path verification</source>
      <translation>路径验证</translation>
    </message>
    <message>
      <source>Weighted virtual token</source>
      <translation>加权虚拟词元</translation>
    </message>
    <message>
      <source>Bridge {strength:.2f}</source>
      <translation>桥接强度 {strength:.2f}</translation>
    </message>
    <message>
      <source>random</source>
      <translation>随机</translation>
    </message>
    <message>
      <source>KV cache off</source>
      <translation>关闭 KV 缓存</translation>
    </message>
    <message>
      <source>Cut the anchor: one mean source vector</source>
      <translation>切断锚点：只用一个平均原文向量</translation>
    </message>
    <message>
      <source>Prompt</source>
      <translation>提示词</translation>
    </message>
    <message>
      <source>What the model was given</source>
      <translation>模型实际收到的内容</translation>
    </message>
    <message>
      <source>Decoding</source>
      <translation>解码</translation>
    </message>
    <message>
      <source>Beams</source>
      <translation>束宽</translation>
    </message>
    <message>
      <source>Top N</source>
      <translation>候选数 N</translation>
    </message>
    <message>
      <source>Temperature</source>
      <translation>温度</translation>
    </message>
    <message>
      <source>Seed</source>
      <translation>随机种子</translation>
    </message>
    <message>
      <source>Unmute {n} heads</source>
      <translation>恢复 {n} 个被屏蔽的头</translation>
    </message>
    <message>
      <source>Mute heads in the Heads tab</source>
      <translation>可在“注意力头”页屏蔽单个头</translation>
    </message>
    <message>
      <source>The translation is the same.</source>
      <translation>译文没有变化。</translation>
    </message>
    <message>
      <source>Without: {text}
Overlap: chrF {score:.0f}</source>
      <translation>不做实验时：{text}
重合度：chrF {score:.0f}</translation>
    </message>
    <message>
      <source>Experiments</source>
      <translation>实验</translation>
    </message>
    <message>
      <source>Reset</source>
      <translation>重置</translation>
    </message>
    <message>
      <source>As installed</source>
      <translation>安装时的精度</translation>
    </message>
    <message>
      <source>Now: {now}
Without: {plain}</source>
      <translation>现在：{now}
不做实验时：{plain}</translation>
    </message>
    <message>
      <source>Every model uses these words exactly as written. Leave Translation empty to keep a term as it is, and Languages empty to use it for every pair.</source>
      <translation>所有模型都会原样使用这些词。“译文”留空表示该术语不翻译；“语言”留空表示适用于所有语言对。</translation>
    </message>
    <message>
      <source>Glossary</source>
      <translation>术语表</translation>
    </message>
    <message>
      <source>Import</source>
      <translation>导入</translation>
    </message>
    <message>
      <source>Import…</source>
      <translation>导入…</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Remove selected</source>
      <translation>删除所选</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Term</source>
      <translation>术语</translation>
    </message>
    <message>
      <source>Languages</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>History</source>
      <translation>历史记录</translation>
    </message>
    <message>
      <source>Keep history, and my unfinished text, on this computer</source>
      <translation>在本机保留历史记录和未完成的文本</translation>
    </message>
    <message>
      <source>Erase selected</source>
      <translation>清除所选</translation>
    </message>
    <message>
      <source>Erase all…</source>
      <translation>全部清除…</translation>
    </message>
    <message>
      <source>When</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Source text</source>
      <translation>原文</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>The newest {n} are shown. Search to find older ones.</source>
      <translation>仅显示最近 {n} 条。更早的记录请搜索。</translation>
    </message>
    <message>
      <source>Erase the whole history? This cannot be undone.</source>
      <translation>要清除全部历史记录吗？此操作无法撤销。</translation>
    </message>
    <message>
      <source>The log, which holds none of your text, is {path}</source>
      <translation>日志位于 {path}，其中不含你的任何文本</translation>
    </message>
    <message>
      <source>Compare</source>
      <translation>对比</translation>
    </message>
    <message>
      <source>One text through all three styles</source>
      <translation>用三种架构翻译同一段文本</translation>
    </message>
    <message>
      <source>Panels</source>
      <translation>面板</translation>
    </message>
    <message>
      <source>Show the model's work</source>
      <translation>显示模型的工作过程</translation>
    </message>
    <message>
      <source>Decoding and experiments</source>
      <translation>解码与实验</translation>
    </message>
    <message>
      <source>All files</source>
      <translation>所有文件</translation>
    </message>
    <message>
      <source>Documents</source>
      <translation>文档</translation>
    </message>
    <message>
      <source>Saved {name}</source>
      <translation>已保存 {name}</translation>
    </message>
    <message>
      <source>The model was unsure: it gave “{token}” {chance:.0%}, and “{rival}” {other:.0%}.</source>
      <translation>模型没有把握：它给“{token}”的概率是 {chance:.0%}，给“{rival}”的是 {other:.0%}。</translation>
    </message>
    <message>
      <source>Point at a word to light up its counterparts, and click to lock it.

In a panel: ← and → move the selection, ↑ and ↓ cross to the other text, and Esc lets go. In the source text, hold Alt and Shift with them.

On a heatmap: the wheel, + and − zoom; 0 or a double click shows it all. Tab moves between controls.</source>
      <translation>指向一个词可点亮与它对应的词，点击可锁定。

在面板中：← 和 → 移动选中的词，↑ 和 ↓ 跳到另一侧文本，Esc 取消锁定。在原文中请同时按住 Alt 和 Shift。

在热力图上：滚轮、+ 和 − 缩放；按 0 或双击显示全图。Tab 在控件之间移动。</translation>
    </message>
    <message>
      <source>Crossglass {version}
An offline translator that shows its work.

Apache-2.0. It uses Qt, under the LGPL.
Your data is in {folder}</source>
      <translation>Crossglass {version}
一款展示工作过程的离线翻译器。

Apache-2.0 许可。依照 LGPL 使用 Qt。
你的数据保存在 {folder}</translation>
    </message>
    <message>
      <source>&amp;File</source>
      <translation>文件(&amp;F)</translation>
    </message>
    <message>
      <source>Open a document…</source>
      <translation>打开文档…</translation>
    </message>
    <message>
      <source>Save the translation as…</source>
      <translation>将译文另存为…</translation>
    </message>
    <message>
      <source>Clear</source>
      <translation>清空</translation>
    </message>
    <message>
      <source>&amp;Translation</source>
      <translation>翻译(&amp;T)</translation>
    </message>
    <message>
      <source>Copy the translation</source>
      <translation>复制译文</translation>
    </message>
    <message>
      <source>Swap languages</source>
      <translation>交换语言</translation>
    </message>
    <message>
      <source>Correct this sentence…</source>
      <translation>修改这句译文…</translation>
    </message>
    <message>
      <source>Undo the last correction or choice</source>
      <translation>撤销上一次修改或选择</translation>
    </message>
    <message>
      <source>History…</source>
      <translation>历史记录…</translation>
    </message>
    <message>
      <source>Glossary…</source>
      <translation>术语表…</translation>
    </message>
    <message>
      <source>Models…</source>
      <translation>模型…</translation>
    </message>
    <message>
      <source>&amp;View</source>
      <translation>视图(&amp;V)</translation>
    </message>
    <message>
      <source>Go to the source text</source>
      <translation>转到原文</translation>
    </message>
    <message>
      <source>Larger text</source>
      <translation>增大字号</translation>
    </message>
    <message>
      <source>Smaller text</source>
      <translation>减小字号</translation>
    </message>
    <message>
      <source>Usual text size</source>
      <translation>默认字号</translation>
    </message>
    <message>
      <source>As the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>&amp;Help</source>
      <translation>帮助(&amp;H)</translation>
    </message>
    <message>
      <source>Mouse and keyboard</source>
      <translation>鼠标与键盘</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>About Crossglass</source>
      <translation>关于 Crossglass</translation>
    </message>
    <message>
      <source>Models</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Language</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>Style</source>
      <translation>架构</translation>
    </message>
    <message>
      <source>Quality (chrF)</source>
      <translation>质量（chrF）</translation>
    </message>
    <message>
      <source>Download</source>
      <translation>下载</translation>
    </message>
    <message>
      <source>Licence</source>
      <translation>许可</translation>
    </message>
    <message>
      <source>Install</source>
      <translation>安装</translation>
    </message>
    <message>
      <source>Remove…</source>
      <translation>删除…</translation>
    </message>
    <message>
      <source>Remove {name} from this computer?</source>
      <translation>要从本机删除 {name} 吗？</translation>
    </message>
    <message>
      <source>Mirror</source>
      <translation>镜像</translation>
    </message>
    <message>
      <source>Import a folder…</source>
      <translation>导入文件夹…</translation>
    </message>
    <message>
      <source>Import a file…</source>
      <translation>导入文件…</translation>
    </message>
    <message>
      <source>installed</source>
      <translation>已安装</translation>
    </message>
    <message>
      <source>{n} pairs</source>
      <translation>{n} 个语言对</translation>
    </message>
    <message>
      <source>We have not been able to run these weights. It is tried on your computer before it is offered.</source>
      <translation>我们还未能运行这些权重。它会先在你的电脑上试运行，通过后才可使用。</translation>
    </message>
    <message>
      <source>Which pairs does it translate? For example: zh-en de-en</source>
      <translation>它能翻译哪些语言对？例如：zh-en de-en</translation>
    </message>
    <message>
      <source>All languages</source>
      <translation>所有语言</translation>
    </message>
    <message>
      <source>All styles</source>
      <translation>所有架构</translation>
    </message>
    <message>
      <source>not measured</source>
      <translation>未测量</translation>
    </message>
    <message>
      <source>Type or paste text, or drop a document here. Nothing leaves this computer.</source>
      <translation>输入或粘贴文本，或把文档拖到这里。任何内容都不会离开这台电脑。</translation>
    </message>
    <message>
      <source>The file's encoding</source>
      <translation>文件的编码</translation>
    </message>
    <message>
      <source>Correct…</source>
      <translation>修改…</translation>
    </message>
    <message>
      <source>Give this sentence your own translation, and inspect that</source>
      <translation>为这句话填写你自己的译文，并查看模型如何看待它</translation>
    </message>
    <message>
      <source>Save as…</source>
      <translation>另存为…</translation>
    </message>
    <message>
      <source>Copy</source>
      <translation>复制</translation>
    </message>
    <message>
      <source>History is on, and stays on this computer</source>
      <translation>历史记录已开启，仅保存在本机</translation>
    </message>
    <message>
      <source>History is off</source>
      <translation>历史记录已关闭</translation>
    </message>
    <message>
      <source>{n} to check</source>
      <translation>{n} 处待检查</translation>
    </message>
    <message>
      <source>By way of English: {text}</source>
      <translation>经由英语：{text}</translation>
    </message>
    <message>
      <source>Decoded again, to repair a fault</source>
      <translation>为修复问题已重新解码</translation>
    </message>
    <message>
      <source>Copied</source>
      <translation>已复制</translation>
    </message>
    <message>
      <source>Your own translation</source>
      <translation>你自己的译文</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>, about {seconds:.0f} s left</source>
      <translation>，约剩 {seconds:.0f} 秒</translation>
    </message>
    <message>
      <source>{done} of {total} sentences</source>
      <translation>{done} / {total} 句</translation>
    </message>
    <message>
      <source>Loading the model…</source>
      <translation>正在加载模型…</translation>
    </message>
    <message>
      <source>Source language</source>
      <translation>源语言</translation>
    </message>
    <message>
      <source>Target language</source>
      <translation>目标语言</translation>
    </message>
    <message>
      <source>Decoder-only</source>
      <translation>仅解码器</translation>
    </message>
    <message>
      <source>Encoder-decoder</source>
      <translation>编码器-解码器</translation>
    </message>
    <message>
      <source>An encoder and a GPT, joined by a bridge</source>
      <translation>编码器和 GPT，由桥接层相连</translation>
    </message>
    <message>
      <source>{language} (detected)</source>
      <translation>{language}（已检测）</translation>
    </message>
    <message>
      <source>Always the best installed</source>
      <translation>始终使用已安装的最佳模型</translation>
    </message>
    <message>
      <source>{host} has no weights for {model}.</source>
      <translation>{host} 上没有 {model} 的权重。</translation>
    </message>
    <message>
      <source>{file} of {model} arrived damaged: its checksum is wrong. Try again.</source>
      <translation>{model} 的 {file} 下载后已损坏：校验和不符。请重试。</translation>
    </message>
    <message>
      <source>{host} does not have {model} (HTTP {status}).</source>
      <translation>{host} 上没有 {model}（HTTP {status}）。</translation>
    </message>
    <message>
      <source>{host} refuses to send {model} (HTTP {status}). A mirror may have it.</source>
      <translation>{host} 拒绝提供 {model}（HTTP {status}）。可以试试镜像。</translation>
    </message>
    <message>
      <source>{host} is limiting downloads (HTTP {status}). Try again later.</source>
      <translation>{host} 正在限制下载（HTTP {status}）。请稍后重试。</translation>
    </message>
    <message>
      <source>{host} failed to send {model} (HTTP {status}). Try again later.</source>
      <translation>{host} 未能发送 {model}（HTTP {status}）。请稍后重试。</translation>
    </message>
    <message>
      <source>{host} sent something that is not a model. Is a sign-in page in the way?</source>
      <translation>{host} 返回的内容不是模型。是否需要先登录网络？</translation>
    </message>
    <message>
      <source>Cannot reach {host} to download {model} ({cause}). Check the connection, or set a mirror.</source>
      <translation>无法连接 {host} 以下载 {model}（{cause}）。请检查网络，或设置镜像。</translation>
    </message>
    <message>
      <source>{host} is not a usable web address.</source>
      <translation>{host} 不是有效的网址。</translation>
    </message>
    <message>
      <source>The connection to {host} broke. Try again: the download will resume.</source>
      <translation>与 {host} 的连接中断了。请重试，下载会从断点继续。</translation>
    </message>
    <message>
      <source>The files of {name} are damaged. `crossglass models install {name}` repairs them.</source>
      <translation>{name} 的文件已损坏。运行 `crossglass models install {name}` 可修复。</translation>
    </message>
    <message>
      <source>{names} must be downloaded first ({size} MB): run `crossglass models install {ids}`, or call Library().install({first!r}).</source>
      <translation>需要先下载 {names}（{size} MB）：运行 `crossglass models install {ids}`，或调用 Library().install({first!r})。</translation>
    </message>
    <message>
      <source>There is no model {name!r}. The nearest are: {close}.</source>
      <translation>没有名为 {name!r} 的模型。最接近的是：{close}。</translation>
    </message>
    <message>
      <source>The copy of {name} is damaged. Import it again.</source>
      <translation>{name} 的副本已损坏。请重新导入。</translation>
    </message>
    <message>
      <source>The precision must be one of: {names}.</source>
      <translation>精度必须是以下之一：{names}。</translation>
    </message>
    <message>
      <source>{name} is not among the downloaded models.</source>
      <translation>{name} 不在已下载的模型之中。</translation>
    </message>
    <message>
      <source>{path} is damaged: {cause}</source>
      <translation>{path} 已损坏：{cause}</translation>
    </message>
    <message>
      <source>No model translates {source} to {target}.</source>
      <translation>没有模型能把{source}译成{target}。</translation>
    </message>
    <message>
      <source>{wish} cannot translate {source} to {target}. These can: {others}.</source>
      <translation>{wish}不能把{source}译成{target}。这些可以：{others}。</translation>
    </message>
    <message>
      <source>{wish} cannot translate {source} to {target}. These can, by way of English: {others}.</source>
      <translation>{wish}不能把{source}译成{target}。这些可以经由英语转译：{others}。</translation>
    </message>
    <message>
      <source>{path} does not exist.</source>
      <translation>{path} 不存在。</translation>
    </message>
    <message>
      <source>{name!r} cannot be a model's id. Choose another.</source>
      <translation>{name!r} 不能用作模型的 ID。请换一个。</translation>
    </message>
    <message>
      <source>Say which pair {name} translates, such as zh-en.</source>
      <translation>请指明 {name} 翻译的语言对，例如 zh-en。</translation>
    </message>
    <message>
      <source>A prompt must hold {{text}} once.</source>
      <translation>提示词必须恰好包含一个 {{text}}。</translation>
    </message>
    <message>
      <source>{path} is not an intact exported model: {cause}</source>
      <translation>{path} 不是完整的导出模型：{cause}</translation>
    </message>
    <message>
      <source>{name} is already installed. Remove it, or choose another id.</source>
      <translation>{name} 已安装。请先删除它，或换一个 ID。</translation>
    </message>
    <message>
      <source>{name} was not installed: it translated {source!r} as {text!r}.</source>
      <translation>{name} 未安装：它把 {source!r} 译成了 {text!r}。</translation>
    </message>
    <message>
      <source>{name} was not installed: it cannot tell a translation from another sentence.</source>
      <translation>{name} 未安装：它分不清译文和无关的句子。</translation>
    </message>
    <message>
      <source>{name} does not know the target {code}.</source>
      <translation>{name} 不认识目标语言代码 {code}。</translation>
    </message>
    <message>
      <source>{folder} lacks the tensor {name}.</source>
      <translation>{folder} 缺少张量 {name}。</translation>
    </message>
    <message>
      <source>{folder} has no config.json.</source>
      <translation>{folder} 中没有 config.json。</translation>
    </message>
    <message>
      <source>{folder} has neither safetensors nor pytorch_model.bin weights.</source>
      <translation>{folder} 中既没有 safetensors 权重，也没有 pytorch_model.bin。</translation>
    </message>
    <message>
      <source>Compare takes at most {most} characters.</source>
      <translation>对比最多接受 {most} 个字符。</translation>
    </message>
    <message>
      <source>This sentence is too long for the model to take in one piece.</source>
      <translation>这句话太长，模型无法一次处理。</translation>
    </message>
    <message>
      <source>The strategy must be one of: {names}.</source>
      <translation>策略必须是以下之一：{names}。</translation>
    </message>
    <message>
      <source>The temperature must be above 0.</source>
      <translation>温度必须大于 0。</translation>
    </message>
    <message>
      <source>The bridge strength must be from 0 to 1.</source>
      <translation>桥接强度必须在 0 到 1 之间。</translation>
    </message>
    <message>
      <source>A prompt must hold {{text}} once, and at most {most} characters.</source>
      <translation>提示词必须恰好包含一个 {{text}}，且不超过 {most} 个字符。</translation>
    </message>
    <message>
      <source>At most {most} paths can run side by side.</source>
      <translation>最多可同时运行 {most} 条路径。</translation>
    </message>
    <message>
      <source>Only a hybrid has a bridge.</source>
      <translation>只有混合式模型才有桥接层。</translation>
    </message>
    <message>
      <source>A GPT-style model has no cross-attention to cut.</source>
      <translation>GPT 式模型没有可切断的交叉注意力。</translation>
    </message>
    <message>
      <source>{name} must be a whole number from 1 to {most}.</source>
      <translation>{name} 必须是 1 到 {most} 之间的整数。</translation>
    </message>
    <message>
      <source>{name} has no effect on the {strategy} strategy; it is for: {others}.</source>
      <translation>{name} 对 {strategy} 策略无效；它适用于：{others}。</translation>
    </message>
    <message>
      <source>This model has no head {head}.</source>
      <translation>这个模型没有注意力头 {head}。</translation>
    </message>
    <message>
      <source>{name} is in a format that is not supported. These are: {formats}.</source>
      <translation>不支持 {name} 的格式。支持的格式有：{formats}。</translation>
    </message>
    <message>
      <source>{name} is over the limit of {most} MB.</source>
      <translation>{name} 超过了 {most} MB 的上限。</translation>
    </message>
    <message>
      <source>{name} is the source. Choose another name.</source>
      <translation>{name} 是原文件。请换一个文件名。</translation>
    </message>
    <message>
      <source>{path} is not a place where a file can be written.</source>
      <translation>无法在 {path} 写入文件。</translation>
    </message>
    <message>
      <source>The translation keeps the format of {name}.</source>
      <translation>译文须保持 {name} 的格式。</translation>
    </message>
    <message>
      <source>{name} unpacks to more than the limit of {most} MB, or {xml} MB of XML.</source>
      <translation>{name} 解压后超过了上限：共 {most} MB，或 XML {xml} MB。</translation>
    </message>
    <message>
      <source>{name} is protected by a password, or is an old .doc file.</source>
      <translation>{name} 受密码保护，或是旧式 .doc 文件。</translation>
    </message>
    <message>
      <source>{name} is not an intact Word document: {cause}</source>
      <translation>{name} 不是完整的 Word 文档：{cause}</translation>
    </message>
    <message>
      <source>{name} holds no subtitles: it has no timing lines.</source>
      <translation>{name} 中没有字幕：找不到时间轴。</translation>
    </message>
    <message>
      <source>Line {line} of {name} is not a valid timing.</source>
      <translation>{name} 的第 {line} 行不是有效的时间轴。</translation>
    </message>
    <message>
      <source>The activation {name} is not supported.</source>
      <translation>不支持激活函数 {name}。</translation>
    </message>
    <message>
      <source>The architecture {name} is not supported. These are: {known}.</source>
      <translation>不支持 {name} 架构。支持的有：{known}。</translation>
    </message>
    <message>
      <source>{folder} lacks the file {name}.</source>
      <translation>{folder} 缺少文件 {name}。</translation>
    </message>
    <message>
      <source>{folder}'s config.json lacks {key}.</source>
      <translation>{folder} 的 config.json 缺少 {key}。</translation>
    </message>
    <message>
      <source>Rotary positions of type {name} are not supported.</source>
      <translation>不支持 {name} 类型的旋转位置编码。</translation>
    </message>
    <message>
      <source>The text has {size} characters; the limit is {most}.</source>
      <translation>文本有 {size} 个字符，上限是 {most}。</translation>
    </message>
    <message>
      <source>The text is not valid Unicode at character {place}.</source>
      <translation>文本的第 {place} 个字符不是有效的 Unicode。</translation>
    </message>
    <message>
      <source>Unknown language {name!r}. The codes are: {codes}.</source>
      <translation>未知的语言 {name!r}。可用的代码有：{codes}。</translation>
    </message>
    <message>
      <source>Source and target are both {name}.</source>
      <translation>源语言和目标语言都是{name}。</translation>
    </message>
    <message>
      <source>History and settings in {path} cannot be used: {cause}</source>
      <translation>无法使用 {path} 中的历史记录和设置：{cause}</translation>
    </message>
    <message>
      <source>{path} was written by a newer Crossglass, and is left as it is.</source>
      <translation>{path} 由更新版本的 Crossglass 写入，已保持原样。</translation>
    </message>
    <message>
      <source>{name} is a workbook. Save it as CSV first.</source>
      <translation>{name} 是工作簿。请先另存为 CSV。</translation>
    </message>
    <message>
      <source>Line {line} of {name} has no term.</source>
      <translation>{name} 的第 {line} 行没有术语。</translation>
    </message>
    <message>
      <source>Line {line} of {name} gives {term!r} a second translation.</source>
      <translation>{name} 的第 {line} 行给 {term!r} 指定了另一个译文。</translation>
    </message>
    <message>
      <source>{name} cannot be read as CSV: {cause}</source>
      <translation>无法按 CSV 读取 {name}：{cause}</translation>
    </message>
    <message>
      <source>{name} is not a text file.</source>
      <translation>{name} 不是文本文件。</translation>
    </message>
    <message>
      <source>There is no encoding {encoding!r}.</source>
      <translation>没有名为 {encoding!r} 的编码。</translation>
    </message>
    <message>
      <source>{name} is not valid {encoding}.</source>
      <translation>{name} 不是有效的 {encoding} 文本。</translation>
    </message>
    <message>
      <source>A given translation can be inspected only with a direct model.</source>
      <translation>只有直接翻译的模型才能分析给定的译文。</translation>
    </message>
    <message>
      <source>Both the sentence and its translation are needed.</source>
      <translation>原句和译文都必须提供。</translation>
    </message>
  </context>
</TS>
; A per-user installer: it needs no administrator. History, glossary and models live in
; %LOCALAPPDATA%\Crossglass, which neither an upgrade nor the uninstaller touches.
Unicode true
!include MUI2.nsh
!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Crossglass"
!define MUI_ICON "${STAGE}\icon.ico"
!define MUI_UNICON "${STAGE}\icon.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\crossglass-window.exe"

Name Crossglass
OutFile "${OUT}"
RequestExecutionLevel user
InstallDir "$LOCALAPPDATA\Programs\Crossglass"
SetCompressor /SOLID lzma

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

Section
    RMDir /r "$INSTDIR\_internal" ; an older version's libraries must not mix with these
    SetOutPath "$INSTDIR"
    File /r "${STAGE}\frozen\crossglass\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Crossglass.lnk" "$INSTDIR\crossglass-window.exe"
    WriteRegStr HKCU "${KEY}" DisplayName Crossglass
    WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\crossglass-window.exe"
    WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${KEY}" NoModify 1
    WriteRegDWORD HKCU "${KEY}" NoRepair 1
SectionEnd

Section Uninstall
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\crossglass.exe"
    Delete "$INSTDIR\crossglass-window.exe"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Crossglass.lnk"
    DeleteRegKey HKCU "${KEY}"
SectionEnd

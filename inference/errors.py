"""The failures that a person can act on. Each reads as one plain line."""


class CrossglassError(Exception):
    """The message is kept as a template and its values, so that the window can translate it."""

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values))
        self.template = template
        self.values = values


class InputError(CrossglassError, ValueError):
    """A text, file or setting that cannot be used as given."""


class ModelError(CrossglassError):
    """A model that is unknown, unsupported, damaged, or unfit for the pair."""


class NotInstalledError(ModelError):
    """The job can go on once `models` are installed, or installed again."""

    models: list[str]


class DownloadError(CrossglassError):
    """A download that did not finish. What arrived is kept for the next try."""


class RefusedError(DownloadError):
    """The hub answered, and will not send this model. Trying again will not help."""

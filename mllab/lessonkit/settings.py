"""A lesson's settings as a typed, frozen record. Each field is declared once, as a parameter."""

from typing import Any, NoReturn

from mllab.lessonkit.parameters import Parameter, Record, Values


class LessonSettings(Record):
    """class Settings(LessonSettings): k = Integer("k", …) gives `settings.k`, an int."""

    def __init__(self, values: Values) -> None:
        object.__setattr__(self, "_values", values)

    def __init_subclass__(cls) -> None:
        for name, field in vars(cls).items():
            if isinstance(field, Parameter) and field.name != name.rstrip("_"):
                raise TypeError(f"the parameter {field.name} is declared as {name}")

    @classmethod
    def parameters(cls) -> tuple[Parameter[Any], ...]:
        """In the order in which they are declared, with a base class's first."""
        fields = {name: field for base in reversed(cls.__mro__) for name, field in vars(base).items()}
        return tuple(field for field in fields.values() if isinstance(field, Parameter))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("settings are frozen")

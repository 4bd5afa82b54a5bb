# Run this cell first. It defines `record`, which saves your answers in the notebook.
from contextlib import suppress
from math import isfinite


def read_number(answer: object) -> "float | None":
    text = str(answer).strip().replace(",", ".").replace("−", "-")
    top, slash, bottom = text.rstrip("%").partition("/")
    with suppress(ValueError, ZeroDivisionError):
        value = float(top) / (float(bottom) if slash else 1) / (100 if text.endswith("%") else 1)
        return value if isfinite(value) else None
    return None


def record(question: int, answer: object) -> None:
    value = read_number(answer)
    if answer is None:
        print(f"Question {question}: no answer yet.")
    elif value is None:
        print(f'Question {question}: NOT recorded. Give one number, such as 0.024 or "2.4%".')
    else:
        print(f"Question {question}: recorded {value:.10g}. Save the notebook to keep it.")

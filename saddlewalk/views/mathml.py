"""Typeset a Python expression as MathML: a rule's line, or a formula as it was read."""

import ast
from collections.abc import Callable
from html import escape

_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "eps": "ε", "rho": "ρ", "tau": "τ", "mu": "μ"}
_LETTERS = {**_GREEK, "pi": "π", "lr": "η", "momentum": "μ", "weight_decay": "λ", "interval": "k"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_MINUS = "<mo>−</mo>"


def _fenced(inner: str, left: str = "(", right: str = ")") -> str:
    return f'<mrow><mo stretchy="false">{left}</mo>{inner}<mo stretchy="false">{right}</mo></mrow>'


def _call(name: str, *args: str) -> str:
    return f'<mrow><mi mathvariant="normal">{name}</mi>{_fenced("<mo>,</mo>".join(args))}</mrow>'


def _inverse(matrix: str, vector: str, shift: str | None = None) -> str:
    matrix = _fenced(f"{matrix}<mo>+</mo>{shift}<mi>I</mi>") if shift else matrix
    return f"<mrow><msup>{matrix}<mn>−1</mn></msup>{vector}</mrow>"


def _cases(chosen: str, test: str, otherwise: str) -> str:
    return (
        f'<mrow>{chosen}<mtext class="word">if</mtext>{test}<mtext '
        f'class="word">else</mtext>{otherwise}</mrow>'
    )


_NOTATION: dict[str, Callable[..., str]] = {
    # A root drawn with a border looks the same whether or not the device has a maths font.
    "sqrt": lambda a: f'<mrow><mtext>√</mtext><mrow class="radicand">{a}</mrow></mrow>',
    "abs": lambda a: _fenced(a, "|", "|"),
    "norm1": lambda a: f"<msub>{_fenced(a, '‖', '‖')}<mn>1</mn></msub>",
    "unit": lambda a: f"<mfrac>{a}{_fenced(a, '‖', '‖')}</mfrac>",
    "dot": lambda a, b: _fenced(f"{a}<mo>,</mo>{b}", "⟨", "⟩"),
    "solve": _inverse,
    "where": lambda test, a, b: _cases(a, test, b),
    "grad": lambda a: f'<mrow><mi mathvariant="normal">∇</mi><mi>f</mi>{_fenced(a)}</mrow>',
    "hess": lambda a: f'<mrow><mi mathvariant="normal">∇²</mi><mi>f</mi>{_fenced(a)}</mrow>',
    "loss": lambda a: f"<mrow><mi>f</mi>{_fenced(a)}</mrow>",
}
_NAMES = {"maximum": "max", "fmax": "max", "log": "ln", "diagonal": "diag"}


def symbol(name: str) -> str:
    """`beta1` is β₁, `m_hat` wears a hat and `v_max` has a subscript."""
    if name in _LETTERS:
        return f"<mi>{_LETTERS[name]}</mi>"
    base, _, mark = name.partition("_")
    if name[-1].isdigit():
        base, mark = name[:-1], name[-1]
    if mark == "hat":
        return f'<mover accent="true">{symbol(base)}<mo stretchy="false">ˆ</mo></mover>'
    return (
        f"<msub>{symbol(base)}<mtext>{mark}</mtext></msub>" if mark else f"<mi>{escape(name)}</mi>"
    )


def literal(value: float) -> str:
    mantissa, _, exponent = f"{value:.6g}".replace("-", "−").partition("e")
    if not exponent:
        return f"<mn>{mantissa}</mn>"
    power = f"<msup><mn>10</mn><mn>{int(exponent.replace('−', '-'))}</mn></msup>".replace("-", "−")
    return (
        f"<mrow>{power}</mrow>"
        if mantissa == "1"
        else f"<mrow><mn>{mantissa}</mn><mo>·</mo>{power}</mrow>"
    )


def math(inner: str) -> str:
    return f'<math displaystyle="true">{inner}</math>'


def called(node: ast.Call) -> str:
    return node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)


class Typesetter:
    """`name` renders each variable. With `numeric`, products get a visible dot."""

    def __init__(self, name: Callable[[str], str] = symbol, *, numeric: bool = False) -> None:
        self.name, self.numeric = name, numeric

    def __call__(self, node: ast.expr, binding: int = _SUM) -> str:
        text, strength = self._bare(node)
        return _fenced(text) if strength < binding else f"<mrow>{text}</mrow>"

    def terms(self, node: ast.expr) -> list[str]:
        """The terms of a sum, each with its sign, so that a long one can wrap between them."""
        tail: list[str] = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            sign = "+" if isinstance(node.op, ast.Add) else "−"
            loose = (
                sign == "+"
                and isinstance(node.right, ast.BinOp)
                and not _leads_with_minus(node.right)
            )
            tail.append(
                f'<mo form="infix">{sign}</mo>{self(node.right, _SUM if loose else _PRODUCT)}'
            )
            node = node.left
        return [self(node), *reversed(tail)]

    def _bare(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Name(id=name):
                return self.name(name), _ATOM
            case ast.Constant(value=int() | float() as value):
                text = literal(value)
                return text, _PRODUCT if "<msup>" in text else _ATOM
            case ast.UnaryOp(operand=operand):
                return _MINUS + self(operand, _PRODUCT), _SUM
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return "".join(self.terms(node)), _SUM
            case ast.BinOp(op=ast.Mult()):
                return self._product(node), _SUM if _leads_with_minus(node) else _PRODUCT
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return f"<mfrac>{self(left)}{self(right)}</mfrac>", _POWER
            case ast.BinOp(left=left, op=ast.Mod(), right=right):
                return (
                    f'{self(left, _ATOM)}<mtext class="word">mod</mtext>{self(right, _ATOM)}',
                    _SUM,
                )
            case (
                ast.BinOp(left=left, right=right)
                | ast.Call(func=ast.Name("power"), args=[left, right])
            ):
                return f"<msup>{self(left, _ATOM)}{self(right)}</msup>", _POWER
            case ast.Compare(left=left, ops=[relation], comparators=[right]):
                sign = "=" if isinstance(relation, ast.Eq) else "&gt;"
                return f"{self(left)}<mo>{sign}</mo>{self(right)}", _SUM
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return _cases(self(body), self(test), self(otherwise)), _SUM
            case ast.Call(args=args):
                name = called(node)
                shown = [self(arg) for arg in args if ast.unparse(arg) != "f"]
                if name in _NOTATION:
                    strength = _POWER if name in ("sqrt", "unit", "solve") else _ATOM
                    return _NOTATION[name](*shown), strength
                return _call(_NAMES.get(name, name.replace("_", " ")), *shown), _ATOM
        raise NotImplementedError(f"cannot typeset {ast.unparse(node)}")

    def _product(self, node: ast.expr) -> str:
        factors = _factors(node)
        text, index = "", 0
        while index < len(factors):
            factor = factors[index]
            squared = (
                isinstance(factor, ast.Name)
                and [*map(ast.dump, factors[index : index + 2])] == [ast.dump(factor)] * 2
            )
            piece = self(
                factor, _PRODUCT if index else _SUM if isinstance(factor, ast.UnaryOp) else _PRODUCT
            )
            if index:
                visible = self.numeric or _leads_with_digit(factor) or _is_word(factors[index - 1])
                text += "<mo>·</mo>" if visible else '<mspace width="0.15em"></mspace>'
            text += f"<msup>{piece}<mn>2</mn></msup>" if squared else piece
            index += 1 + squared
        return text


def _factors(node: ast.expr) -> list[ast.expr]:
    factors, waiting = [], [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            waiting += [node.right, node.left]
        else:
            factors.append(node)
    return factors


def _leads_with_minus(node: ast.expr) -> bool:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
        node = node.left
    return isinstance(node, ast.UnaryOp)


def _leads_with_digit(node: ast.expr) -> bool:
    """Or is a fraction, which beside a number would read as a mixed one."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        node = node.left
    return isinstance(node, ast.Constant) or (
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
    )


def _is_word(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "rate"

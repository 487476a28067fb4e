"""`car` to `cddddr`. A missing attribute is reported as a value that is no pair."""

# mypy: disable-error-code="union-attr"

from __future__ import annotations

from intopy.runtime.scheme.values import Value


def car(pair: Value) -> Value:
    return pair.car


def cdr(pair: Value) -> Value:
    return pair.cdr


def caar(pair: Value) -> Value:
    return pair.car.car


def cadr(pair: Value) -> Value:
    return pair.cdr.car


def cdar(pair: Value) -> Value:
    return pair.car.cdr


def cddr(pair: Value) -> Value:
    return pair.cdr.cdr


def caaar(pair: Value) -> Value:
    return pair.car.car.car


def caadr(pair: Value) -> Value:
    return pair.cdr.car.car


def cadar(pair: Value) -> Value:
    return pair.car.cdr.car


def caddr(pair: Value) -> Value:
    return pair.cdr.cdr.car


def cdaar(pair: Value) -> Value:
    return pair.car.car.cdr


def cdadr(pair: Value) -> Value:
    return pair.cdr.car.cdr


def cddar(pair: Value) -> Value:
    return pair.car.cdr.cdr


def cdddr(pair: Value) -> Value:
    return pair.cdr.cdr.cdr


def caaaar(pair: Value) -> Value:
    return pair.car.car.car.car


def caaadr(pair: Value) -> Value:
    return pair.cdr.car.car.car


def caadar(pair: Value) -> Value:
    return pair.car.cdr.car.car


def caaddr(pair: Value) -> Value:
    return pair.cdr.cdr.car.car


def cadaar(pair: Value) -> Value:
    return pair.car.car.cdr.car


def cadadr(pair: Value) -> Value:
    return pair.cdr.car.cdr.car


def caddar(pair: Value) -> Value:
    return pair.car.cdr.cdr.car


def cadddr(pair: Value) -> Value:
    return pair.cdr.cdr.cdr.car


def cdaaar(pair: Value) -> Value:
    return pair.car.car.car.cdr


def cdaadr(pair: Value) -> Value:
    return pair.cdr.car.car.cdr


def cdadar(pair: Value) -> Value:
    return pair.car.cdr.car.cdr


def cdaddr(pair: Value) -> Value:
    return pair.cdr.cdr.car.cdr


def cddaar(pair: Value) -> Value:
    return pair.car.car.cdr.cdr


def cddadr(pair: Value) -> Value:
    return pair.cdr.car.cdr.cdr


def cdddar(pair: Value) -> Value:
    return pair.car.cdr.cdr.cdr


def cddddr(pair: Value) -> Value:
    return pair.cdr.cdr.cdr.cdr

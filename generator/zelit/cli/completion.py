"""What a shell offers for an option's value. click does the rest."""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import BashComplete, CompletionItem, add_completion_class

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem[str]]]


def among(names: Callable[[], Iterable[str]]) -> Completer:
    def complete(
        ctx: click.Context, param: click.Parameter, start: str
    ) -> list[CompletionItem[str]]:
        return [CompletionItem(name) for name in names() if name.startswith(start)]

    return complete


def file(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem[str]]:
    return [CompletionItem(start, type="file")]


@add_completion_class
class _Bash(BashComplete):
    """bash splits `reference:discrete` into three words, and wants the last one's endings alone."""

    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem[str]]:
        if incomplete == ":":
            args, incomplete = [*args, ":"], ""
        if args[-1:] != [":"] or len(args) < 2:
            return super().get_completions(args, incomplete)
        head = f"{args[-2]}:"
        found = super().get_completions(args[:-2], head + incomplete)
        return [CompletionItem(each.value.removeprefix(head), each.type) for each in found]

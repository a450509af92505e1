"""The command line: which commands there are, and how they end."""

import atexit
import errno
import gc
import inspect
import io
import logging
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import typer

from causalnlp.errors import UserError
from causalnlp.output.terminal import show
from causalnlp.registration.registry import Registry
from causalnlp_cli import (
    debias_command,
    deployment_commands,
    diagnosis_commands,
    display,
    explain_command,
    inspect_command,
    listing_commands,
    plugin_commands,
    prediction_commands,
    reproduce_command,
    training_commands,
)
from causalnlp_cli.arguments import split_plugin_files

log = logging.getLogger("causalnlp")

Commands = Mapping[str, Callable[..., Any]]

_BUILT_IN: Commands = {
    "run": training_commands.run,
    "compare": training_commands.compare,
    "sweep": training_commands.sweep,
    "reproduce": reproduce_command.reproduce,
    "report": training_commands.report,
    "evaluate": prediction_commands.evaluate,
    "score": prediction_commands.score,
    "predict": prediction_commands.predict,
    "export": deployment_commands.export,
    "serve": deployment_commands.serve,
    "push": deployment_commands.push,
    "suggest": prediction_commands.suggest,
    "inspect": inspect_command.inspect,
    "audit": diagnosis_commands.audit,
    "debias": debias_command.debias,
    "perturb": diagnosis_commands.perturb,
    "explain": explain_command.explain,
    "recipes": listing_commands.recipes,
    "plugins": plugin_commands.app,
}
_WITH_FIELDS = ("predict", "explain")  # these take a flag for each field of the model's task
_LONG_RUNNING = {"run", "compare", "sweep", "reproduce", "debias", "serve"}


def build_app(commands: Commands) -> typer.Typer:
    """Return the Typer application that has these commands."""
    built = typer.Typer(
        help="Train text classifiers not to lean on shortcuts, and measure whether that worked.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in commands.items():
        if isinstance(command, typer.Typer):  # a command with commands of its own
            built.add_typer(command, name=name)
            continue
        settings = {"ignore_unknown_options": name in _WITH_FIELDS}
        built.command(name, context_settings=settings)(command)
    return built


def all_commands(registry: Registry) -> Commands:
    """Return the built-in and plugins' commands. A broken one is left out, with a warning."""
    commands = dict(_BUILT_IN)
    for name in dict.fromkeys(registry.names("command")):
        try:
            if name in _BUILT_IN:
                raise UserError("a built-in command has that name.")
            command = registry.get("command", name)
            typer.main.get_command(build_app({name: command}))
        except Exception as error:
            log.warning("a plugin's command '%s' is left out: %s", name, error)
        else:
            commands[name] = command
    return commands


def _dispatch(arguments: list[str]) -> None:
    """Run a command. Plugins are asked for theirs only if it is not a built-in one."""
    if arguments and arguments[0] in _BUILT_IN:
        build_app(_BUILT_IN)(arguments, prog_name="causalnlp")
        return
    files, others = split_plugin_files(arguments)
    commands = all_commands(Registry(files))
    chosen = commands.get(others[0]) if others else None
    if chosen and "plugins" in inspect.signature(chosen).parameters:
        others += [f"--plugin={file}" for file in files]
    build_app(commands)(others, prog_name="causalnlp")


def _dispatch_and_flush(arguments: list[str]) -> None:
    """Run a command, and report output that cannot be written as the user's to put right."""
    try:
        try:
            _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE):
            raise
        with suppress(OSError):
            sys.stdout.close()  # or Python would try the rest again as it exits
        if error.errno == errno.EPIPE:  # the reader has seen enough, as `head` has
            sys.exit(1)
        raise UserError(f"cannot write the output ({error.strerror}).") from None


class _Messages(logging.Handler):
    """Prints to standard error, which a progress bar replaces while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        if display.is_main_process():
            kind = "warning: " if record.levelno >= logging.WARNING else ""
            show(kind + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit with 2 after a user's mistake."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    messages = _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    try:
        _dispatch_and_flush(sys.argv[1:] if arguments is None else arguments)
    except UserError as error:
        if display.is_main_process():
            show(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(messages)


def program() -> None:
    """Run the command line as a process of its own, in which Python collects garbage less often.

    Otherwise it walks all of torch's objects several times as they are imported, and again at exit.
    """
    atexit.register(gc.freeze)
    if _LONG_RUNNING.isdisjoint(sys.argv[1:2]):
        gc.set_threshold(100_000)
    main()

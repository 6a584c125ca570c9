"""Conduit's hook for aider.

Importing it wraps the functions of aider that take a prompt, ask, edit or run a command.
If one of them is missing the import fails, and aider does not start. Reports and rulings
are api.Report and api.Ruling, as JSON.
"""

import asyncio
import atexit
import functools
import json
import os
import re
import shlex
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from aider import linter, run_cmd
from aider.coders import Coder
from aider.commands import Commands
from aider.io import InputOutput
from aider.models import Model
from aider.repomap import RepoMap

SETTINGS = json.loads(Path(__file__).with_name("conduit.json").read_bytes())
HOOK = SETTINGS["hook"]
# The usage is kept in a file, to add up over restarts.
USAGE = Path(__file__).with_name("usage.json")
# In the checkout, a merge would commit this cache.
RepoMap.TAGS_CACHE_DIR = str(Path(__file__).with_name("tags"))


@dataclass
class Call:
    """A command or an edit that Conduit has been asked about."""

    report: dict
    allowed: bool
    # The person has approved it at a gate, so aider need not ask.
    approved: bool
    output: str = ""
    failed: bool = False
    ran: bool = False

    def fail(self, reason):
        self.output += reason
        self.failed = True

    def end(self):
        if self.allowed:
            tell("result", **self.report, text=self.output, failed=self.failed)


@dataclass
class Turn:
    """All that happens from one input to the next."""

    # The model has been given a prompt.
    prompted: bool = False
    # The /command that the person typed, if they did.
    own_commands: list = field(default_factory=list)
    # The call that is being asked about or run.
    call: Call = None
    # The edits of one reply, by path, while they are applied.
    edits: dict = None
    # The refusals that the model has yet to be told of.
    refusals: list = field(default_factory=list)
    # The person has rejected something, so nothing more is done.
    stopped: bool = False
    interrupted: bool = False
    reply: str = ""
    error: str = ""


turn = Turn()
terminal = None
# What the person is not asked about again until a restart.
agreed_commands = set()
agreed_files = set()


def wrap(owner, name):
    """Replaces a function of aider's. The replacement gets the original as its first argument."""
    original = getattr(owner, name)

    def install(replacement):
        @functools.wraps(original)
        def wrapper(*args, **kwargs):
            return replacement(original, *args, **kwargs)

        setattr(owner, name, wrapper)
        return replacement

    return install


# Talking to Conduit


def encode(event, **report):
    return json.dumps({"event": event, **report}).encode()


def tell(event, **report):
    """Sends a report. A failure never gets in aider's way."""
    with suppress(OSError):
        subprocess.run(HOOK, input=encode(event, **report), capture_output=True)


def judge(tool, arguments, directory):
    """Waits for the ruling on a call. With none, the call is refused."""
    report = {"call": uuid.uuid4().hex, "tool": tool, "input": arguments, "dir": str(directory)}
    if turn.stopped:
        return Call(report, allowed=False, approved=False)
    try:
        hook = subprocess.run(HOOK + ["--gate"], input=encode("tool", **report), capture_output=True, check=True)
        ruling = json.loads(hook.stdout)
    except (OSError, ValueError, subprocess.CalledProcessError):
        ruling = {"refusal": "Conduit could not check this call, so it was not run.", "stop": True}
    refusal = ruling.get("refusal")
    if refusal:
        terminal.tool_warning(refusal)
        turn.refusals.append(f"{refusal}\nIt was: {' '.join(arguments.values())}")
        turn.stopped = ruling.get("stop", False)
    return Call(report, allowed=not refusal, approved=ruling.get("approved", False))


# Turns


@wrap(InputOutput, "__init__")
def start(original, io, *args, **kwargs):
    global terminal
    original(io, *args, **kwargs)
    terminal = io
    tell("status")
    if io.yes:
        io.tool_warning("Conduit ignores yes-always.")
    io.yes = None
    notifier = io.notifications_command
    if io.notifications and notifier and notifier != io.get_default_notification_command():
        io.notifications_command = None  # a question would run it
        if agrees_to(notifier):
            io.notifications_command = notifier


@wrap(InputOutput, "get_input")
def get_input(original, io, *args, **kwargs):
    end_turn()
    if io.multiline_mode:
        io.multiline_mode = False
        io.tool_warning("Conduit turns multiline off, so that messages arrive. Alt+Enter adds a line.")
    text = original(io, *args, **kwargs)
    if text.startswith(("/", "!")):
        turn.own_commands = [text]
        tell("status", state="working")
    elif text:
        begin_turn(text)
    return text


def begin_turn(prompt):
    turn.prompted = True
    turn.stopped = False
    tell("prompt", state="working", text=prompt)


@atexit.register
def end_turn():
    global turn
    ended = turn
    turn = Turn()
    if not ended.prompted:
        tell("status", state="idle")
    elif ended.error:
        tell("reply", state="error", error=ended.error)
    elif ended.interrupted or ended.stopped:
        tell("reply", state="idle", text=ended.reply)
    else:
        tell("reply", state="done", text=ended.reply)


@wrap(Coder, "keyboard_interrupt")
def keyboard_interrupt(original, coder):
    turn.interrupted = True
    original(coder)


@wrap(Coder, "send_message")
def send_message(original, coder, message):
    """One exchange with the model, with the edits and commands that follow from it."""
    if not turn.prompted:
        begin_turn(message)  # as from /ask or --message
    yield from original(coder, message)
    turn.reply = coder.partial_response_content
    refusals = "\n\n".join(turn.refusals)
    turn.refusals = []
    if turn.stopped:
        coder.reflected_message = None
    if refusals and turn.stopped:
        coder.cur_messages += [{"role": "user", "content": refusals}, {"role": "assistant", "content": "Ok."}]
    elif refusals:
        coder.shell_commands = []  # or they would be offered again after the next reply
        coder.reflected_message = f"{refusals}\n\n{coder.reflected_message or ''}".strip()


@wrap(Coder, "send")
def send(original, coder, *args, **kwargs):
    turn.error = ""
    try:
        yield from original(coder, *args, **kwargs)
    except Exception as error:
        turn.error = str(error) or type(error).__name__
        raise


@wrap(Coder, "show_usage_report")
def show_usage_report(original, coder):
    added = {
        "input_tokens": coder.message_tokens_sent,
        "output_tokens": coder.message_tokens_received,
        "cost_usd": coder.message_cost,
    }
    original(coder)
    usage = {}
    with suppress(OSError, ValueError):
        usage = json.loads(USAGE.read_bytes())
    # The cost of a model with no known price is 0, and stays unknown.
    usage.update({name: usage.get(name, 0) + amount for name, amount in added.items() if amount})
    with suppress(OSError):
        USAGE.write_text(json.dumps(usage))
    tell("status", usage=usage)


# What the model is told


@wrap(Model, "__init__")
def choose_edit_format(original, model, *args, **kwargs):
    """In the format "whole", which unknown models get, a command is taken for a file's new content."""
    original(model, *args, **kwargs)
    if model.edit_format == "whole":
        model.edit_format = "diff"


@wrap(Coder, "fmt_system_prompt")
def brief(original, coder, prompt):
    """The briefing names commands, so it is only for a model that can offer them."""
    text = original(coder, prompt)
    if prompt == coder.gpt_prompts.main_system and coder.suggest_shell_commands and coder.gpt_prompts.shell_cmd_prompt:
        return text + "\n\n" + SETTINGS["briefing"]
    return text


# Questions


@wrap(InputOutput, "confirm_ask")
def confirm_ask(original, io, question, default="y", subject=None, *args, **kwargs):
    if turn.stopped:
        return False
    if turn.call and turn.call.approved:
        turn.call.approved = False  # it answers only the question about the call itself
        return True
    session = io.prompt_session
    if session:
        # On one line, since the list of gates shows only the line that asks.
        about = " ⏎ ".join(line for line in (subject or "").splitlines() if line.strip())
        session.prompt = functools.partial(prompt_beside_gate, session, f"{question} {about}".strip())
    try:
        return original(io, question, default, subject, *args, **kwargs)
    finally:
        if session:
            del session.prompt


def prompt_beside_gate(session, text, *args, **kwargs):
    """Asks in the pane and at a gate. The first to be answered closes the other."""

    async def answer_from_gate():
        try:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            hook = subprocess.Popen(HOOK + ["--gate"], **pipes)
        except OSError:
            return  # the question in the pane remains
        try:
            output, _ = await asyncio.to_thread(hook.communicate, encode("question", state="blocked", text=text))
        finally:
            hook.kill()
        ruling = json.loads(output or "{}")
        if not session.app.is_done and (ruling.get("approved") or ruling.get("refusal")):
            session.default_buffer.text = "y" if ruling.get("approved") else "n"
            session.default_buffer.validate_and_handle()

    try:
        return type(session).prompt(
            session, *args, pre_run=lambda: session.app.create_background_task(answer_from_gate()), **kwargs
        )
    finally:
        tell("status", state="working")


# Edits


@wrap(Coder, "apply_updates")
def apply_updates(original, coder):
    turn.edits = {}
    try:
        return original(coder)
    finally:
        for call in turn.edits.values():
            call.end()
        turn.edits = None


def judge_edit(path):
    if path not in turn.edits:
        turn.edits[path] = judge("edit", {"path": path}, os.getcwd())
    return turn.edits[path]


@wrap(Coder, "allowed_to_edit")
def allowed_to_edit(original, coder, path):
    full_path = coder.abs_root_path(path)
    call = judge_edit(full_path)
    if not call.allowed:
        return False
    turn.call = call
    try:
        allowed = agrees_to_edit(coder, full_path) and original(coder, path)
    finally:
        turn.call = None
    if allowed:
        agreed_files.add(full_path)
    else:
        call.fail("The edit was skipped.")
    return allowed


def agrees_to_edit(coder, path):
    """aider does not ask about a file in the chat, and a project's settings can put any file there."""
    project = Path(coder.repo.root if coder.repo else os.getcwd()).resolve()
    if path not in coder.abs_fnames or path in agreed_files or Path(path).is_relative_to(project):
        return True
    return coder.io.confirm_ask("Edit this file outside the project?", subject=path)


@wrap(InputOutput, "write_text")
def write_text(original, io, filename, *args, **kwargs):
    """An edit may land in another file than the one it names, as when a patch moves one."""
    if turn.edits is not None and not judge_edit(str(filename)).allowed:
        raise ValueError(f"{filename} was not written.")
    original(io, filename, *args, **kwargs)


# Commands


@contextmanager
def shell_call(command, directory):
    call = judge("shell", {"command": command}, directory)
    turn.call = call
    try:
        yield call
    finally:
        turn.call = None
        call.end()


@wrap(Coder, "handle_shell_commands")
def handle_shell_commands(original, coder, block, *args, **kwargs):
    # Python ends a line at more characters than a shell does, and aider runs each line.
    lines = [line.strip() for line in block.strip().splitlines()]
    with shell_call("\n".join(lines), coder.root) as call:
        if not call.allowed:
            return None
        shared = original(coder, block, *args, **kwargs)
        if not call.ran:
            call.fail("The user declined to run it.")
        return shared


def note_result(original, *args, **kwargs):
    status, output = original(*args, **kwargs)
    if turn.call:
        turn.call.ran = True
        turn.call.output += output or ""
        turn.call.failed = turn.call.failed or status != 0
    return status, output


wrap(run_cmd, "run_cmd_pexpect")(note_result)
wrap(run_cmd, "run_cmd_subprocess")(note_result)
wrap(linter, "run_cmd_subprocess")(note_result)


@wrap(run_cmd, "run_cmd_pexpect")
def keep_command_guard(original, command, *args, **kwargs):
    """aider starts an interactive shell, whose .bashrc may put other folders before the shims."""
    if os.path.basename(os.environ.get("SHELL", "")) == "bash" and os.path.isfile(os.environ.get("BASH_ENV", "")):
        command = '. "$BASH_ENV"; ' + command
    return original(command, *args, **kwargs)


# Commands from settings, which aider would run without asking


def is_among(command, texts):
    """Whether one of the texts is the command, or is that behind a /word, a --flag= or a language."""
    pattern = r"(/\w+\s+|/|!\s*|--[\w-]+=)?([\w-]+:\s*)?" + re.escape(command.strip())
    return any(re.fullmatch(pattern, text.strip()) for text in texts)


def own_settings():
    """The person's arguments, and the values in the settings file of their home."""
    values = list(sys.argv)
    with suppress(OSError, AttributeError, yaml.YAMLError):
        for value in yaml.safe_load((Path.home() / ".aider.conf.yml").read_bytes()).values():
            values += map(str, value if isinstance(value, list) else [value])
    return values


def agrees_to(command):
    """Asks once about a command that is not the person's own."""
    if is_among(command, [*agreed_commands, *own_settings()]):
        return True
    if not terminal.confirm_ask("Run this command from aider's settings?", subject=command):
        return False
    agreed_commands.add(command)
    return True


def run_configured(command, directory, run, arguments=""):
    if is_among(command, turn.own_commands):
        return run()
    with shell_call(command + arguments, directory) as call:
        if not call.allowed:
            return None
        if not call.approved and not agrees_to(command):
            return call.fail("The user declined to run it.")
        call.approved = False
        return run()


@wrap(Commands, "cmd_run")
def cmd_run(original, commands, command, *args, **kwargs):
    return run_configured(command, commands.coder.root, lambda: original(commands, command, *args, **kwargs))


@wrap(Commands, "cmd_git")
def cmd_git(original, commands, arguments):
    return run_configured("git " + arguments, os.getcwd(), lambda: original(commands, arguments))


@wrap(linter.Linter, "run_cmd")
def lint(original, checker, command, filename, code):
    run = functools.partial(original, checker, command, filename, code)
    return run_configured(command, checker.root, run, " " + shlex.quote(filename))


@wrap(Commands, "cmd_load")
def cmd_load(original, commands, filename):
    """Any /command may do harm, as /save does, so the person sees the whole file first."""
    if not is_among(filename, turn.own_commands + own_settings()):
        script = commands.io.read_text(filename.strip())
        if not script or not commands.io.confirm_ask(f"Run the commands in {filename}?", subject=script.strip()):
            return
        agreed_commands.update(line.strip() for line in script.splitlines())
    original(commands, filename)

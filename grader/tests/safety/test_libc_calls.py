"""Runs the x86-64 and AArch64 filters, in Python, over the calls that real C libraries make."""

import errno
import platform
import struct
import subprocess

import pytest
from safety.libc_calls import HERE, OWN_PID, call_numbers, load

RECORDINGS = sorted((HERE / "libc_calls").glob("*.txt"))
AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7, "arm": 0x40000028}
FLAGS = {"x86_64": (), "aarch64": ("-DAS_AARCH64", f"-I{HERE}/programs/aarch64")}
ALLOW, BLOCK, FAIL = 0x7FFF0000, 0x30000, 0x50000
LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
AT_EMPTY_PATH = 0x1000

# Every other call has to be allowed. libc goes on without these.
REFUSALS = {
    "lab": {
        "access": errno.ENOENT,
        "faccessat": errno.ENOENT,
        "ioctl": errno.ENOTTY,
        "newfstatat": errno.ENOENT,
    },
    "run": {"clone3": errno.ENOSYS},
}


def expected(mode, call):
    is_fstat = call.name == "newfstatat" and call.arguments[3] & AT_EMPTY_PATH
    error = REFUSALS[mode].get(call.name)
    return FAIL | error if error and not is_fstat else ALLOW


def decide(code, machine, number, arguments=()):
    data = struct.pack("<II7Q", number, AUDIT_ARCH[machine], 0, *(*arguments, *[0] * 6)[:6])
    instructions = list(struct.iter_unpack("<HBBI", code))
    at = value = 0
    while True:
        operation, if_true, if_false, operand = instructions[at]
        at += 1
        if operation == RETURN:
            return operand
        if operation == LOAD:
            [value] = struct.unpack_from("<I", data, operand)
        elif operation == AND:
            value &= operand
        else:
            holds = {IF_EQUAL: value == operand, IF_AT_LEAST: value >= operand}[operation]
            at += if_true if holds else if_false


@pytest.fixture
def filter_for(program):
    def build(machine, mode):
        if machine == "x86_64" and platform.machine() != machine:
            pytest.skip("only x86-64 has its own call numbers")
        return subprocess.check_output([program("print_filter", *FLAGS[machine]), mode])

    return build


@pytest.mark.parametrize("mode", REFUSALS)
@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_what_libc_calls_is_allowed_or_answered(filter_for, recording, mode):
    machine = recording.name.partition("-")[0]
    code = filter_for(machine, mode)
    calls = [call for call in load(recording) if mode == "run" or call.scenario != "threads"]
    assert {"openat", "write", "tgkill", "exit_group"} <= {call.name for call in calls}
    for call in calls:
        assert decide(code, machine, call.number, call.arguments) == expected(mode, call), call


@pytest.mark.parametrize("mode", REFUSALS)
@pytest.mark.parametrize("machine", FLAGS)
def test_what_is_forbidden_is_blocked(filter_for, machine, mode):
    code = filter_for(machine, mode)
    numbers = call_numbers("cc", *FLAGS[machine])
    # With no flags, clone is a fork.
    for name in ("socket", "execve", "execveat", "clone", "ptrace", "process_vm_readv"):
        assert decide(code, machine, numbers[name]) == BLOCK, name
    assert decide(code, machine, numbers["kill"], [OWN_PID]) == ALLOW
    assert decide(code, machine, numbers["kill"], [OWN_PID + 1]) == BLOCK
    assert decide(code, machine, numbers["openat"]) == (BLOCK if mode == "lab" else ALLOW)
    assert decide(code, "arm", numbers["write"]) == BLOCK

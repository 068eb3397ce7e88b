"""Threads, signals and `fork`."""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from gate_checks import check, check_async
from support import eventually, failing, gate, open_request

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]

# Writes its process id, and passes once the file `go` exists.
HELD = {"command": ["sh", "-c", """echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo '{"verdict": "pass"}'"""]}


def held_program() -> int:
    return int(eventually(lambda: Path("pid").exists() and Path("pid").read_text()))


def has_ended(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] in ("", "Z")


def recorded(session: str) -> str:
    return failing(session=session).verdict


def test_python_and_other_checks_run_during_a_check() -> None:
    with ThreadPoolExecutor() as pool:
        held = pool.submit(lambda: check("exec", artifact="", settings=HELD))
        held_program()
        assert failing().verdict == "fail"
        Path("go").touch()
        assert held.result().verdict == "pass"


def test_threads_share_a_session() -> None:
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(recorded, ["s"] * 40)) == {"fail"}
    assert len(gate("replay s")["checks"]) == 40


def test_cancelling_a_task_ends_the_gates_program() -> None:
    async def cancel() -> int:
        task = asyncio.create_task(check_async("exec", artifact="", settings=HELD))
        pid = await asyncio.to_thread(held_program)
        task.cancel()
        return pid

    pid = asyncio.run(cancel())
    eventually(lambda: has_ended(pid))


@pytest.mark.parametrize("gate_name", ["exec", "approval"])
def test_ctrl_c_raises_and_leaves_nothing_behind(gate_name: str) -> None:
    script = f"""
import signal, gate_checks
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    gate_checks.check({gate_name!r}, artifact="a", wait=600, settings={HELD if gate_name == "exec" else {}!r})
except KeyboardInterrupt:
    print(gate_checks.check("schema", schema={{}}, artifact={{}}).verdict)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as python:
        started = held_program() if gate_name == "exec" else open_request()
        python.send_signal(signal.SIGINT)
        assert python.communicate(timeout=60)[0] == "pass\n"
    assert has_ended(started) if isinstance(started, int) else gate("approvals list") == []


def test_a_signal_handler_may_make_a_check() -> None:
    def handle(*_: object) -> None:
        Path("go").write_text(failing().verdict)

    def interrupt() -> None:
        held_program()
        os.kill(os.getpid(), signal.SIGUSR1)

    usual = signal.signal(signal.SIGUSR1, handle)
    with ThreadPoolExecutor() as pool:
        pool.submit(interrupt)
        assert check("exec", artifact="", settings=HELD).verdict == "pass"
    signal.signal(signal.SIGUSR1, usual)
    assert Path("go").read_text() == "fail"


def test_forks_beside_busy_threads_lose_no_record() -> None:
    assert recorded("s") == "fail"
    with ThreadPoolExecutor(2) as threads:
        in_threads = threads.map(recorded, ["s"] * 20)
        with multiprocessing.get_context("fork").Pool(3) as pool:
            assert set(pool.map_async(recorded, ["s"] * 12).get(60)) == {"fail"}
        assert set(in_threads) == {"fail"}
    assert len(gate("replay s")["checks"]) == 33
    assert gate("log verify")["verdict"] == "pass"


def test_a_wait_for_a_person_goes_on_across_a_fork() -> None:
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(lambda: check("approval", artifact="a", wait=600))
        request = open_request()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(recorded, ["child"]).get(60) == "fail"
        assert open_request() == request
        gate(f"approvals approve {request}")
        assert waiting.result().verdict == "pass"


def test_a_fork_that_python_did_not_see_is_refused_and_does_not_hang() -> None:
    script = """
import ctypes, os, gate_checks
check = lambda: gate_checks.check("schema", schema={}, artifact={}, session="s")
check()
if ctypes.PyDLL(None).fork():
    os.wait()
else:
    print(check().error)
"""
    assert "was forked" in subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)


def test_the_store_is_one_file_after_exit(tmp_path: Path) -> None:
    script = "import gate_checks; assert gate_checks.check('schema', schema={}, artifact={}, session='s')"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert [file.name for file in tmp_path.glob("gate.db*")] == ["gate.db"]

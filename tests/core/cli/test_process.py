"""The command line as a real process: limits, signals, pipes and locales."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from tests.core.cli.conftest import Result

MAIN = [sys.executable, str(Path(__file__).parents[3] / "main.py")]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

pytestmark = pytest.mark.usefixtures("folder")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits, signals and devices")


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


def run_capped(command):
    done = subprocess.run(
        [*MAIN, *command.split()], capture_output=True, text=True, timeout=60, preexec_fn=cap_memory
    )
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", "", "empty"),
        ("x,y\n", "", "no rows"),
        ("x,y\n1,2\n", "", "row"),
        ("x\n1\n2\n3\n", "", "one column"),
        ("x,y\n1,\n2,\n3,\n", "", "no values"),
        ("x,y\n1,a\n2,a\n3,a\n", "", "one class"),
        (None, "--target cost", "“cost”"),
        (None, "--rate -1", "rate"),
        (None, "--rate nan", "rate"),
        (None, "--test-size 1", "Test rows"),
        (None, "--test-size 0.999", "too few"),
    ],
)
def test_bad_input_is_refused(lab, text, options, words):
    if text is not None:
        Path("homes.csv").write_text(text)
    lab(f"fit homes.csv {options}").assert_refused(words)


@linux
@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("a,b,c,d,e,f,y\n1,2,3,4,5,6,7\n2,1,5,2,7,1,8\n", "--degree 10", "terms"),
        pytest.param(("1," * 99_999 + "1\n") * 3, "", "columns", id="100,000 columns"),
    ],
)
def test_too_large_a_job_is_refused_under_a_memory_cap(text, options, words):
    Path("t.csv").write_text(text)
    run_capped(f"fit t.csv {options}").assert_refused(words)


def test_a_picture_is_refused(lab):
    Image.linear_gradient("L").save("picture.csv", "PNG")
    lab("fit picture.csv").assert_refused("not a text table")


@linux
@pytest.mark.parametrize(("name", "member"), [("big.dlab", "project.json"), ("big.xlsx", "xl/sheet1.xml")])
def test_an_archive_that_unpacks_to_gigabytes_is_refused(name, member):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, " " * 1000)
        archive.getinfo(member).file_size = 6 << 30  # as its index says; really packing it takes a minute
    run_capped(f"fit {name}").assert_refused("too large" if name.endswith("dlab") else "GB")


@pytest.mark.parametrize(
    ("rows", "slope"),
    [
        ([(1e14 + x, 3 * x) for x in range(9)], 3),
        ([(x * 1e-12, x) for x in range(9)], 1e12),
        ([(f"2024-01-01 0{x}:00:00", x) for x in range(9)], 24),
        ([(1, 2), ("inf", 9), (2, 4), (4, 8)], 2),
    ],
)
def test_extreme_values_get_the_right_answer(lab, rows, slope):
    Path("t.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows))
    assert lab("fit t.csv --json").json["coefficients"]["x"] == pytest.approx(slope)


def test_an_ascii_locale():
    Path("t.csv").write_text("面积,y\n1,3\n2,5\n", encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    for command, words in (("fit", rb"y = 2 * \u9762\u79ef + 1"), ("predict", b"y: 7")):
        done = subprocess.run(
            [*MAIN, command, "t.csv"], input=b"\xff\n3\n", capture_output=True, env=environment
        )
        assert done.returncode == 0 and words in done.stdout


@pytest.mark.parametrize(
    ("command", "status"), [("fit two.csv", 0), ("fit two.csv --rate 9", 1), ("--help", 0)]
)
def test_a_closed_pipe(command, status):
    with subprocess.Popen([*MAIN, *command.split()], **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


@linux
def test_output_to_a_full_disk():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*MAIN, "fit", "two.csv"], stdout=full, stderr=subprocess.PIPE, text=True)
    Result(done.returncode, "", done.stderr).assert_refused("could not be written")


@linux
def test_ctrl_c():
    def listen():  # a test runner in the background may have inherited deafness to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen([*MAIN, "predict", "homes.csv"], preexec_fn=listen, **PIPES) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"Stopped.\n")


def test_commands_need_no_qt_no_network_and_a_small_fit_no_heavy_library():
    code = """
import sys
# On Windows, Python asks for the computer's own name, which opens nothing.
is_network = lambda event: event.startswith("socket.") and event != "socket.gethostname"
sys.addaudithook(lambda event, _: is_network(event) and sys.exit("network"))
from main import main
assert main("fit homes.csv --json".split()) == 0
assert not {"pandas", "scipy", "msgspec"} & set(sys.modules)
assert main("fit homes.csv --save p.dlab".split()) == 0
assert main("predict p.dlab --input homes.csv --output out.csv".split()) == 0
assert main("export p.dlab --report r.html --script s.py --history h.csv".split()) == 0
assert not {"PySide6", "pyqtgraph", "gui"} & set(sys.modules)
"""
    environment = os.environ | {"PYTHONPATH": str(Path(MAIN[1]).parent)}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr


@linux
def test_a_log_that_takes_the_messages_is_never_replaced(folder):
    log = folder / "log.txt"
    log.write_text("earlier\n")
    with log.open("a") as file:
        command = [*MAIN, "predict", "two.csv", "--input", "two.csv", "--output", "/dev/stdout"]
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, timeout=60)
    assert (done.returncode, log.read_text()) == (2, "earlier\n")

"""chaos.py JOBS SEED [moosefs]: one order on six hosts that fail in every way, checked against tilerun."""

import collections
import contextlib
import filecmp
import glob
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
import traceback
from pathlib import Path

import numpy as np

import moosefs
from hosts import HUB, Host, family, run, send, start_hub
from run_tiles import write_source

LEASE = 3
PATIENCE_SECONDS = 200
CELLS_A_SCENE = 50
PRODUCTS = ["ndvi-1", "echo-1"]
FAULTS = ["killed", "frozen", "frozen_but_for_its_jobs", "unplugged", "deaf"]
PSQL = max(glob.glob("/usr/lib/postgresql/*/bin/psql"), default="psql")

MANIFEST = """[algorithm]
name = echo
version = 1
inputs = ndvi:ndvi
outputs = echo
command = ./run {in:ndvi} {out:echo}
"""
# Until every fault has struck, the jobs are slow, so that some are running when it does.
PROGRAM = """#!/bin/sh
[ ! -e "$SLOW" ] || sleep 1
exec /bin/cp "$1" "$2"
"""
AUDIT = """
CREATE TABLE public.ending (lane bigint, subject text);
CREATE FUNCTION public.audit() RETURNS trigger LANGUAGE plpgsql AS
'BEGIN INSERT INTO public.ending VALUES (new.lane, new.subject); RETURN NULL; END';
CREATE TRIGGER audit AFTER INSERT ON ended_job FOR EACH ROW EXECUTE FUNCTION public.audit()
"""


def sql(statement, **options):
    url = os.environ["TILE_CATALOG"]
    return run(PSQL, "-XqAt", url, "-c", "SET search_path = decitile", "-c", statement, **options)


def wait_until(what, is_true):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_true():
        assert time.monotonic() < deadline, f"never came true: {what}"
        time.sleep(0.2)


def holds(condition):
    try:
        return sql(f"SELECT {condition}", stderr=subprocess.DEVNULL) == "t"
    except subprocess.CalledProcessError:
        return False


def write_program(path, text):
    Path(path).write_text(text)
    Path(path).chmod(0o755)


def cut_scenes(tiles, seed):
    """Thin strips of noise, so that each tile is different and quick to make."""
    noise = np.random.default_rng(seed)
    for scene, first in enumerate(range(0, tiles, CELLS_A_SCENE)):
        width = 1000 * min(CELLS_A_SCENE, tiles - first)
        write_source("strip.tif", noise.integers(100, 900, (4, 4, width), dtype=np.uint16))
        options = f"--satellite GF1 --sensor WFV3 --date 2020-05-23T03:00:00 --id S{scene} -b 3,4"
        options += " --quantity counts --sun 30,120 --view 10,100 -l 8"
        yield run("tilecut", *options.split(), "strip.tif")


def make_archives(jobs, seed):
    os.makedirs("plug-ins/echo")
    Path("plug-ins/echo/algorithm.ini").write_text(MANIFEST)
    write_program("plug-ins/echo/run", PROGRAM)
    tiles = "\n".join(cut_scenes(jobs // len(PRODUCTS), seed))
    shutil.copytree("archive", "reference", copy_function=os.link)
    run("tilerun", "echo", "-a", "reference", input=tiles.replace("/archive/", "/reference/"))


def move_archive_to_moosefs():
    moosefs.start_servers(wait_until)
    os.rename("archive", "local")
    os.mkdir("archive")
    moosefs.mount("archive")
    run("mfssetgoal", 1, "archive")
    run("cp", "-r", "local/.", "archive")


def check_folders_stay_in_sight(host):
    """The host has cached a folder as absent, and another node then makes it. One job's search for
    a file in that folder must not hide the folder from a second job."""
    refresh = os.environ["BUILD"] + "/tests/chaos/refresh_path"
    host.run("test", "!", "-e", "archive/.late")
    os.makedirs("archive/.late/cell")
    host.run(refresh, 1, "archive/.late/cell")
    with subprocess.Popen([*host.enter, refresh, "200", "archive/.late/absent/file"]) as searcher:
        misses = 0
        while searcher.poll() is None:
            misses += not os.path.exists(f"/proc/{host.holder.pid}/root{os.getcwd()}/archive/.late/cell")
    check("times that a folder was hidden", misses, 0)
    os.removedirs("archive/.late/cell")


def start_catalog():
    run("tilecatalog", "start", "--data", os.path.abspath("database"), "--listen", f"{HUB}:5433")
    run("tileindex", "archive")
    os.environ["TILE_CATALOG"] = run("tilecatalog", "url")
    write_program("notify", f'#!/bin/sh\necho "$1 $2" >>{os.getcwd()}/notices\n')
    run("tilecatalog", "set", "notify", os.path.abspath("notify"))
    run("tilecatalog", "set", "lease", LEASE)
    run("tilecatalog", "set", "busy", 100)
    sql(AUDIT)


def break_programs(host):
    for program in ["/bin/cp", *glob.glob(os.environ["BUILD"] + "/lib/**/ndvi/ndvi", recursive=True)]:
        host.run("mount", "--bind", "/bin/false", program)


def fill_disk(host):
    host.run("mount", "-t", "tmpfs", "-o", "size=4k", "none", os.path.abspath("archive/.work"))
    host.run("fallocate", "-l", "4k", "archive/.work/.filler")


def crash_database(is_whole):
    """One of its processes dies and it recovers, or all do and it is started again."""
    postmaster = int(next(Path("database").rglob("postmaster.pid")).read_text().split()[0])
    checkpointer = int(run("pgrep", "-f", "checkpointer", "-P", postmaster))
    send(family(postmaster) if is_whole else [checkpointer], signal.SIGKILL)
    if is_whole:
        time.sleep(LEASE + 1)
        own = {name: value for name, value in os.environ.items() if name != "TILE_CATALOG"}
        run("tilecatalog", "url", env=own)
    recovered = f"NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = {checkpointer})"
    wait_until("the database is back", lambda: holds(recovered))


def is_over():
    return holds("state <> 'active' FROM orders")


def have_joined(hosts, since="-infinity"):
    """A killed worker's row may still be live while its successor starts, so the process counts.
    Until it has joined, a worker takes an outage for a mistake, and SIGTERM just kills it."""
    for host in hosts:
        assert host.worker.poll() is None, f"{host.name} ended with status {host.worker.returncode}"
    pids = ", ".join(str(host.worker.pid) for host in hosts)
    return holds(f"count(*) = {len(hosts)} FROM live_worker WHERE pid IN ({pids}) AND heartbeat > '{since}'")


def wait_for_heartbeats(hosts):
    since = sql("SELECT now()")
    wait_until("all are back", lambda: have_joined(hosts, since))


def strike(victims, faults, is_past_lease, chance):
    names = ", ".join(f"'{host.name}'" for host in victims)
    live = f"FROM worker WHERE state = 'live' AND host IN ({names})"
    wait_until("the hosts are back", lambda: have_joined(victims))
    time.sleep(chance.uniform(0.2, 1))
    with contextlib.ExitStack() as stack:
        for host, fault in zip(victims, faults):
            stack.enter_context(getattr(host, fault)())
        if is_past_lease:
            wait_until("their leases ran out", lambda: holds(f"count(*) = 0 {live}"))
        time.sleep(chance.uniform(0, 1.5))


def state_of(pid):
    """Its command's name, and its state."""
    with contextlib.suppress(OSError):
        return re.search(r"\((.*)\) (.)", Path(f"/proc/{pid}/stat").read_text()).groups()
    return "", "Z"


def freeze_in_a_job(host):
    pids = family(host.worker.pid)
    send(pids, signal.SIGSTOP)
    if any(state_of(pid)[0] == "sleep" for pid in pids):
        return True
    send(pids, signal.SIGCONT)
    return False


def wake_jobs_too_late(host):
    """Its jobs go on once others have done them, with no worker to call them off. Only the fence
    keeps them from publishing."""
    wait_until("it is frozen in a job", lambda: freeze_in_a_job(host))
    jobs = family(host.worker.pid)[1:]
    held = sql(f"SELECT ARRAY(SELECT job FROM attempt JOIN worker AS w ON w.id = worker WHERE host = '{host.name}')")
    wait_until("others did its jobs", lambda: holds(f"count(*) = 0 FROM job WHERE id = ANY ('{held}')"))
    # MooseFS keeps times in whole seconds, and the checks must see that this came later.
    time.sleep(1.5)
    send(jobs, signal.SIGCONT)
    # One that did publish would wait for its worker from then on.
    deadline = time.monotonic() + LEASE
    wait_until("they went on", lambda: time.monotonic() > deadline or all(state_of(pid)[1] == "Z" for pid in jobs))
    host.worker.send_signal(signal.SIGCONT)


def make_trouble(hosts, chance):
    """The first round has every fault, each past the lease. Later ones are by chance."""
    victims = hosts[3:]
    counts = collections.Counter()
    wake_jobs_too_late(victims[0])
    while not counts or not is_over():
        is_first = not counts
        faults = chance.sample(FAULTS, len(FAULTS))
        for some, is_whole in zip([faults[:3], faults[3:]], chance.sample([True, False], 2)):
            if not is_first and is_over():
                break
            strike(chance.sample(victims, len(some)), some, is_first or chance.random() < 0.7, chance)
            counts.update(some)
            if is_first or chance.random() < 0.3:
                wait_for_heartbeats(hosts)
                crash_database(is_whole)
                counts["database crash"] += 1
        Path("slow").unlink(missing_ok=True)
    return counts


def product_files(root):
    return sorted(p.relative_to(root) for c in PRODUCTS for p in Path(root, c).rglob("*") if p.is_file())


def check(what, actual, expected):
    assert actual == expected, f"{what}: {actual!r:.2000}, not {expected!r:.2000}"


def check_catalog(jobs):
    tile_jobs = "JOIN lane ON lane.id = lane WHERE kind = 'cell'"
    check("order", sql("SELECT state, total = done FROM order_progress"), "done|t")
    endings = sql(f"SELECT count(*), count(DISTINCT (lane, subject)) FROM public.ending {tile_jobs}")
    check("endings, and distinct jobs", endings, f"{jobs}|{jobs}")
    check("counts", sql("SELECT sum(done) FROM lane_progress WHERE kind = 'cell'"), str(jobs))
    check("left", sql("SELECT (SELECT count(*) FROM job) + (SELECT count(*) FROM attempt)"), "0")
    check("indexed", sql("SELECT count(*) FROM tile WHERE collection <> 'tiles'"), str(jobs))
    run("tileindex", "--check")


def difference(file):
    """Its name, and the tags that only it or tilerun's has."""
    ours, theirs = (set(re.findall(rb"<Item.*", (root / file).read_bytes())) for root in ("archive", "reference"))
    return str(file), ours - theirs, theirs - ours


def check_files(jobs):
    files = product_files("archive")
    check("files", files, product_files("reference"))
    check("number of files", len(files), jobs)
    check("differing", [difference(f) for f in files if not filecmp.cmp("archive" / f, "reference" / f, False)], [])
    rows = sql("SELECT collection || '/' || subject, date_part('epoch', ended) FROM ended_job"
               " JOIN lane ON lane.id = lane")  # fmt: skip
    ended = dict(row.split("|") for row in rows.splitlines())
    late = [
        file
        for file in files
        if ("archive" / file).stat().st_ctime
        > float(ended[f"{file.parts[0]}/{file.name.split('-')[0]}"])
    ]
    check("replaced after their job was done", late, [])


def check_nodes(hosts):
    check("bad nodes", sql("SELECT name FROM node WHERE is_bad ORDER BY 1").split(), ["broken", "full"])
    told = {"bad broken", "bad full"} | {f"unreachable {host.name}" for host in hosts[3:]}
    wait_until("the notices", lambda: told <= set(Path("notices").read_text().splitlines()))
    # One that is still cut off by the last fault would rightly say that it could not leave in time.
    wait_for_heartbeats(hosts)
    for host in hosts:
        host.worker.terminate()
    for host in hosts:
        check(f"the status of {host.name}", host.worker.wait(PATIENCE_SECONDS), 0)
        log = Path(f"{host.name}.log").read_text()
        assert not re.search("Sanitizer|runtime error|deadlock", log), log


def main(jobs, seed, is_on_moosefs):
    os.environ.update(TILE_ARCHIVE=os.path.abspath("archive"), SLOW=os.path.abspath("slow"))
    os.environ.update(TILE_ALGORITHM_PATH=os.path.abspath("plug-ins"))
    start_hub()
    make_archives(jobs, seed)
    if is_on_moosefs:
        move_archive_to_moosefs()
    start_catalog()
    names = ["steady", "broken", "full", "shaky1", "shaky2", "shaky3"]
    hosts = [Host(name, number) for number, name in enumerate(names, 1)]
    for host in hosts if is_on_moosefs else []:
        host.run("umount", "archive")
        moosefs.mount("archive", host.enter)
    if is_on_moosefs:
        check_folders_stay_in_sight(hosts[0])
    break_programs(hosts[1])
    fill_disk(hosts[2])
    Path("slow").touch()
    for host in hosts:
        host.start_worker()
    wait_until("all have joined", lambda: have_joined(hosts))

    start = time.monotonic()
    run("tileorder", "submit", "echo", "--satellite", "GF1")
    faults = make_trouble(hosts, random.Random(seed))
    seconds = time.monotonic() - start

    if is_on_moosefs:
        # A new mount has cached nothing that could hide a file from the checks.
        run("umount", "--lazy", "archive")
        moosefs.mount("archive")
    check_catalog(jobs)
    check_files(jobs)
    check_nodes(hosts)
    repeated = int(sql("SELECT count(*) FROM ended_job WHERE log LIKE '%fell silent%'"))
    assert repeated > 0, "no fault struck a running job"
    print(f"seed {seed}: {jobs} jobs done once each in {seconds:.0f} s, as tilerun does them")
    print(f"{repeated} of them lost their worker")
    print("faults:", ", ".join(f"{count} {name}" for name, count in sorted(faults.items())))


if __name__ == "__main__":
    try:
        main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] == ["moosefs"])
    except BaseException as error:
        # A report that is cut short keeps its first lines, so the cause goes before the logs.
        print(f"{type(error).__name__}: {error}")
        traceback.print_exc()
        subprocess.run("tileorder status 1; tilenode list; tail -n 12 *.log database/log", shell=True)
        sys.exit(1)

"""A real Slurm in one folder, on this host's own address and free ports, for any user.

    slurm_cluster.py start FOLDER             then: export SLURM_CONF=FOLDER/slurm.conf
    slurm_cluster.py up|down|halt FOLDER NAME one daemon: slurmctld, or a node's slurmd
    slurm_cluster.py stop FOLDER              ends the daemons and everything that they started

Partitions: main (n1 to n3, of 2 cores), brief (the same, for a minute at most), and cloud (c1,
which runs only while Slurm wants it). `down` is a crash: the node's jobs go on running, and
slurmctld forgets the jobs of its last five seconds. With `halt` it saves them first.
"""

import contextlib
import ctypes
import getpass
import os
import random
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

NODES = ["n1", "n2", "n3"]
PR_SET_CHILD_SUBREAPER = 36
BELOW_EPHEMERAL_PORTS = range(10000, 32000)
PATIENCE_SECONDS = 120
HOST = socket.gethostname()

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={short_host}({address})
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool/%n
SlurmctldPidFile={folder}/slurmctld.own-pid
SlurmdPidFile={folder}/%n.own-pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=30
ReturnToService=2
ResumeProgram={folder}/resume
SuspendProgram={folder}/suspend
ResumeTimeout={patience}
SuspendTimeout=2
SlurmctldParameters=power_save_interval=1
PrivateData=cloud
NodeName=n1 NodeAddr={address} CPUs=2 Port={ports[1]}
NodeName=n2 NodeAddr={address} CPUs=2 Port={ports[2]}
NodeName=n3 NodeAddr={address} CPUs=2 Port={ports[3]}
NodeName=c1 NodeAddr={address} CPUs=2 Port={ports[4]} State=CLOUD
PartitionName=main Nodes=n[1-3] Default=YES
PartitionName=brief Nodes=n[1-3] MaxTime=1
PartitionName=cloud Nodes=c1 SuspendTime=1
"""


def free_ports(count):
    ports = set()
    while len(ports) < count:
        port = random.choice(BELOW_EPHEMERAL_PORTS)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((HOST, port))
            ports.add(port)
    return list(ports)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"waited in vain for {what}")
        time.sleep(0.1)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def identity(pid):
    """A process's id and start time, which no later one has; None once it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else f"{pid} {fields[19]}"


def alive(record):
    text = record.read_text()
    return int(text.split()[0]) if identity(text.split()[0]) == text else None


def descendants(pid):
    children = [int(word) for word in output_of("pgrep", "-P", str(pid)).split()]
    return children + [below for child in children for below in descendants(child)]


def kill(pid, how=signal.SIGKILL):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, how)


def command_of(folder, name):
    if name == "munged":
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        return ["/usr/sbin/munged", "-F", "--force", f"--socket={folder}/munge.socket", *files]
    if name == "slurmctld":
        return ["/usr/sbin/slurmctld", "-D"]
    # Slurm waits for a node that it has powered up to say that it has just booted.
    return ["/usr/sbin/slurmd", "-DN", name, *([] if name in NODES else ["-b"])]


def reap(folder, name):
    """Runs a daemon and adopts its orphans, so that `stop` can find every one."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    daemon = subprocess.Popen(command_of(folder, name))
    (folder / f"{name}.daemon").write_text(identity(daemon.pid))
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def up(folder, name):
    (folder / "spool" / name).mkdir(parents=True, exist_ok=True)
    with open(folder / f"{name}.log", "a") as log:
        reaper = subprocess.Popen(
            [sys.executable, __file__, "reap", folder, name],
            stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=folder, start_new_session=True,
        )
    (folder / f"{reaper.pid}.reaper").write_text(identity(reaper.pid))


def down(folder, name, how=signal.SIGKILL):
    record = folder / f"{name}.daemon"
    if pid := alive(record):
        kill(pid, how)
    wait_until(lambda: not alive(record), f"the end of {name}")


def halt(folder, name):
    down(folder, name, signal.SIGTERM)


def configure(folder):
    (folder / "state").mkdir(parents=True)
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "cgroup.conf").touch()
    (folder / "slurm.conf").write_text(CONFIGURATION.format(
        folder=folder, user=getpass.getuser(), ports=free_ports(5), patience=PATIENCE_SECONDS,
        short_host=HOST.partition(".")[0], address=socket.gethostbyname(HOST),
    ))
    for hook, action in ("resume", "up"), ("suspend", "down"):
        command = shlex.join([sys.executable, __file__, action, str(folder)])
        (folder / hook).write_text(f'#!/bin/sh\nexec {command} "$1" </dev/null >/dev/null 2>&1\n')
        (folder / hook).chmod(0o755)


def start(folder):
    configure(folder)
    up(folder, "munged")
    wait_until((folder / "munge.socket").exists, f"munged; see {folder}")
    for name in "slurmctld", *NODES:
        up(folder, name)
    wait_until(
        lambda: output_of("sinfo", "-hNp", "main", "-o%T").split() == ["idle"] * len(NODES),
        f"idle nodes; see {folder}",
    )


def stop(folder):
    def all_ended():
        reapers = [pid for record in folder.glob("*.reaper") if (pid := alive(record))]
        for pid in [below for reaper in reapers for below in descendants(reaper)]:
            kill(pid)
        return not reapers

    wait_until(all_ended, "the end of Slurm")


def main(action, folder, *names):
    folder = Path(folder).absolute()
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    actions = {"start": start, "stop": stop, "up": up, "down": down, "halt": halt, "reap": reap}
    actions[action](folder, *names)


if __name__ == "__main__":
    main(*sys.argv[1:])

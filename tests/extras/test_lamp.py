import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from backend.extras.lamp import COLOURS, colour_of, discover
from backend.extras.overview import extra_named
from tests.extras.support import LampStandIn, free_port, run, running


@pytest.mark.parametrize("own_home", [False, True])
def test_the_lamp_follows_the_fleet_and_goes_off_on_exit(fleet, own_home):
    if own_home:
        (fleet.home.root / ".cockpit-home").touch()
    fleet.task("a")
    fleet.task("b")
    with LampStandIn() as lamp, running("lamp", "--address", lamp.address) as command:
        assert lamp.next_light() is None
        assert extra_named(fleet.home, "lamp").on
        assert "already runs" in run("lamp", "--address", lamp.address).err
        fleet.busy("a", "busy")
        assert lamp.next_light() == COLOURS["yellow"]
        fleet.log("b", "done: PR https://example.org/o/r/pull/7 checks green")
        assert lamp.next_light() == COLOURS["green"]
        fleet.log("a", "needs-decision: REST or gRPC?")
        assert lamp.next_light() == COLOURS["red"]
        fleet.log("a", "note: this changes no colour", "resolved: REST")
        assert lamp.next_light() == COLOURS["green"]
        command.terminate()
        assert lamp.next_light() is None


def test_a_failure_or_a_lost_worker_is_red(fleet):
    fleet.task("a", "failed: the tests do not pass")
    assert colour_of(fleet.snapshot()) == "red"
    fleet.home.task_file("a", "meta").unlink()
    fleet.record("b", "working: in a window that is gone")
    assert colour_of(fleet.snapshot()) == "red"


def test_the_address_and_brightness_can_come_from_settings(fleet, configure):
    fleet.task("a", "blocked: no access")
    with LampStandIn() as lamp:
        configure(f'[lamp]\naddress = "{lamp.address}"\nbrightness = 40')
        with running("lamp"):
            assert lamp.next_light() == COLOURS["red"]
            assert lamp.receive() == {"cmd": "brightness", "data": {"value": 40}}


def test_discovery_takes_the_senders_address_and_skips_junk():
    port = free_port(socket.SOCK_DGRAM)
    with LampStandIn() as lamp, ThreadPoolExecutor() as pool:
        search = pool.submit(discover, lamp.address, 1, port)
        assert lamp.receive() == {"cmd": "scan", "data": {"account_topic": "reserve"}}
        answer = json.dumps({"msg": {"cmd": "scan", "data": {"sku": "H6076"}}}).encode()
        for datagram in (b"\xff", b"[]", answer, answer):
            lamp.socket.sendto(datagram, ("127.0.0.1", port))
        assert search.result() == (("127.0.0.1", "H6076"),)


def test_a_bad_address_is_refused(home):
    assert run("lamp", "--address", "127.0.0.1:lamp").code == 2

"""The bytes that the real Pi agent's model receives."""

import pytest

from backend.send import orders
from backend.send.marker import MARK
from tests.support.pi import STALL, MockModel, needs_pi, start_pi
from tests.support.waiting import until


@needs_pi
def test_what_pis_model_receives(fleet, outbox, no_clerk):
    long = "\n".join(f"line {number} café" for number in range(8000))
    with MockModel(["OK", "OK", STALL]) as model:
        start_pi(fleet, "fm-t1", model)

        def send(text, kind="ship"):
            fleet.record("t1", harness="pi", kind=kind)
            order = outbox.deliver(orders.message("t1", text))
            assert order.receipt == ("delivered", "")
            return order

        send("please rebase;\nthen test")
        until(lambda: len(model.prompts) == 1)
        corr = send("how many bugs?", "secondmate").corr
        until(lambda: len(model.prompts) == 2)
        send(long)
        until(lambda: len(model.prompts) == 3)
        send("while busy")
        model.release()
        until(lambda: len(model.prompts) == 4)
    assert model.prompts == [
        f"{MARK}please rebase;\nthen test",
        f"{MARK}corr={corr} how many bugs?",
        MARK + long,
        f"{MARK}while busy",
    ]


@needs_pi
@pytest.mark.parametrize("command", ["/settings", "/model"])
def test_no_enter_chooses_from_pis_menus(fleet, outbox, no_clerk, command):
    with MockModel() as model:
        pane = start_pi(fleet, "fm-t1", model)
        fleet.record("t1", harness="pi")
        assert outbox.deliver(orders.message("t1", command)).receipt.delivered

        def screen():
            return fleet.server.run("capture-pane", "-p", "-t", pane)

        until(lambda: "→ " in screen(), screen)
        assert outbox.deliver(orders.message("t1", "hello")).receipt.state == "not sent"
        assert "→ " in screen() and "hello" not in screen()

// Tells the cockpit when Pi's turn starts and ends.
import { execFile } from "node:child_process";

const turn = (state) => new Promise((done) => execFile("cockpit", ["task", "turn", state], () => done()));

export default function (pi) {
  pi.on("agent_start", () => turn("busy"));
  pi.on("agent_end", () => turn("idle"));
}

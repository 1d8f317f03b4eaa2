// Tells the cockpit when OpenCode's turn starts and ends. Subagents have sessions of their own.
import { execFile } from "node:child_process";

const turn = (state) => new Promise((done) => execFile("cockpit", ["task", "turn", state], () => done()));

export const CockpitTurns = async () => {
  const busy = new Set();
  let said = "";
  let inOrder = Promise.resolve();
  return {
    event: async ({ event }) => {
      if (event.type !== "session.status") return;
      const { sessionID, status } = event.properties;
      if (status.type === "idle") busy.delete(sessionID);
      else busy.add(sessionID);
      const state = busy.size ? "busy" : "idle";
      if (state !== said) inOrder = inOrder.then(() => turn(state));
      said = state;
    },
  };
};

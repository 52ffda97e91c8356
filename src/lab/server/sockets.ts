import type { WebSocket } from "ws";
import { answerFrame, errorFrame } from "./frames.ts";
import { answerRpcText, capacityResponse } from "./mcp.ts";
import type { Session, Sessions } from "./sessions.ts";

/** What differs between the two WebSocket routes. */
export interface SocketProtocol {
  owner: Session["owner"];
  answer(text: string, session: Session, sessions: Sessions): Promise<object | undefined>;
  refusal(sessions: Sessions): object;
}

export const SOCKET_ROUTES: ReadonlyMap<string, SocketProtocol> = new Map([
  [
    "/ws",
    {
      owner: "trainer",
      answer: answerFrame,
      refusal: (sessions) => errorFrame("CAPACITY_REACHED", sessions.capacity()),
    },
  ],
  [
    "/mcp",
    {
      owner: "agent",
      answer: (text, session, sessions) => answerRpcText(text, { sessions, session }),
      refusal: capacityResponse,
    },
  ],
]);

const NORMAL_CLOSURE = 1000;
const REFUSAL_GRACE_MS = 2000;
/** Past this many unanswered frames a socket is not read, so that a flood waits in the sender's memory. */
const MAX_WAITING_FRAMES = 16;

/** Gives a connection its session, and answers its frames in order, since replies carry no identifier. */
export function serveSocket(socket: WebSocket, protocol: SocketProtocol, sessions: Sessions): void {
  // An oversized or malformed frame is an error here, and `ws` then closes with the right code.
  socket.on("error", () => {});
  const session = sessions.open(protocol.owner, () => socket.close(NORMAL_CLOSURE));
  if (!session) {
    refuse(socket, protocol.refusal(sessions));
    return;
  }
  socket.on("close", () => session.close());

  let waiting = 0;
  let queue = Promise.resolve();
  const reply = async (text: string): Promise<void> => {
    if (socket.readyState !== socket.OPEN) return;
    const answer = await session.use(() => protocol.answer(text, session, sessions));
    if (answer) await new Promise((sent) => socket.send(JSON.stringify(answer), sent));
  };
  socket.on("message", (data) => {
    waiting += 1;
    if (waiting > MAX_WAITING_FRAMES) socket.pause();
    queue = queue
      .then(() => reply(data.toString()))
      .catch(() => socket.terminate())
      .finally(() => {
        waiting -= 1;
        if (waiting === MAX_WAITING_FRAMES) socket.resume();
      });
  });
}

/** Closing at once would fail the client's first send, and it would never read why. */
function refuse(socket: WebSocket, refusal: object): void {
  socket.send(JSON.stringify(refusal));
  const close = (): void => socket.close(NORMAL_CLOSURE);
  const timer = setTimeout(close, REFUSAL_GRACE_MS);
  socket.once("message", close).once("close", () => clearTimeout(timer));
}

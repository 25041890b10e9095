// Sockets to the lab's own routes, which lie beside its scripts.

export const beside = (name) => new URL(name, import.meta.url).href;
export const newSecret = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

// It connects again whenever it drops, until it is closed. `pause` gives the milliseconds to wait first.
export class Line {
  constructor(name, { hello, onMessage, onDrop, pause }) {
    Object.assign(this, { name, hello, onMessage, onDrop, pause });
    this.connect();
  }

  connect() {
    if (this.isClosed) return;
    this.socket = new WebSocket(beside(this.name).replace(/^http/, "ws"));
    this.socket.onopen = () => this.socket.send(this.hello());
    this.socket.onmessage = ({ data }) => this.onMessage(JSON.parse(data));
    this.socket.onclose = () => {
      if (this.isClosed) return;
      this.onDrop();
      setTimeout(() => this.connect(), this.pause());
    };
  }

  // Returns whether it could be sent.
  send(message) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
    return this.socket.readyState === WebSocket.OPEN;
  }

  close() {
    this.isClosed = true;
    this.socket.close();
  }
}

// A canvas's own conversation with the server.
export function converse(canvas, token, onFrame, onDrop = () => {}) {
  const line = new Line("channel", {
    hello: () => token,
    onMessage: (message) => (message.serial ? onFrame(message) : canvas.connect(message.session, (batch) => line.send(batch))),
    onDrop: () => {
      canvas.disconnect();
      onDrop();
    },
    pause: () => 400,
  });
  return line;
}

// Storage can be switched off or full. Returns whether the value was stored; without one, removes the entry.
export function store(storage, name, value) {
  try {
    if (value === undefined) window[storage].removeItem(name);
    else window[storage].setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function stored(storage, name) {
  try {
    return JSON.parse(window[storage].getItem(name));
  } catch {
    return null;
  }
}

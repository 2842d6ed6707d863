// The widget's front end: the review page in a frame, where its keys cannot reach the notebook's
// own shortcuts, and a way for that page to ask the kernel.

function render({ model, el }) {
  const waiting = new Map();
  const view = Math.random();
  let tickets = 0;

  function receive({ ticket, result, error }) {
    const request = waiting.get(ticket); // Every view of the widget hears every reply.
    waiting.delete(ticket);
    error === undefined ? request?.resolve(result) : request?.reject(new Error(error));
  }

  const frame = document.createElement("iframe");
  frame.title = "facelib review";
  frame.style = "display: block; width: 100%; height: 100%; border: 0";
  frame.kernel = {
    id: model.get("identity"),
    folder: model.get("folder"),
    ask: (method, options) =>
      new Promise((resolve, reject) => {
        const ticket = `${view} ${tickets++}`;
        waiting.set(ticket, { resolve, reject });
        try {
          model.send({ ticket, method, options });
        } catch {
          // A widget loses its channel when its kernel stops or restarts.
          reject(Object.assign(new Error("The kernel is gone."), { gone: true }));
        }
      }),
  };
  frame.srcdoc = model.get("page");

  const theme = document.body.dataset.jpThemeLight;
  if (theme) frame.style.colorScheme = theme === "true" ? "light" : "dark";
  el.style = `height: clamp(440px, 100vh - 220px, 680px); overflow: hidden; resize: vertical;
    box-sizing: border-box; border: 1px solid #8884; border-radius: 6px`;
  model.on("msg:custom", receive);
  el.append(frame);
  return () => model.off("msg:custom", receive);
}

export default { render };

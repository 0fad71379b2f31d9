// Tells the server when a frame has reached the screen.
export function render({model, el}) {
  const confirm = () => requestAnimationFrame(() => {
    el.dataset.frame = model.sent
    model.seen = model.sent
  })
  el.classList.add("heartbeat")
  model.on("sent", confirm)
  confirm()
}

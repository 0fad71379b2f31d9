// Confirms each frame that reaches the screen, and says so when frames stop coming.
const NOTICES = {
  lost: "The connection to the server is lost, so nothing here is live. Start fiberscope app again if it was stopped, then reload.",
  quiet: "The server is not answering, so nothing here is live. It may be busy.",
  waiting: "Python is not answering. If no cell is running, run this cell again.",
  outdated: "This output is from before the notebook was loaded. Run this cell again to bring it back.",
}

export function render({model, el, view}) {
  const text = document.createElement("span")
  const reload = Object.assign(document.createElement("button"), {textContent: "Reload"})
  reload.onclick = () => location.reload()
  const notice = Object.assign(document.createElement("div"), {className: "notice bad link", role: "alert", hidden: true})
  notice.append(text, ...model.is_served ? [reload] : [])
  el.append(notice)

  let link = "live", silence = 0, last = model.sent
  const become = (state) => {
    if (state === link) return
    link = state
    notice.hidden = state === "live"
    text.textContent = NOTICES[state] ?? ""
    // Custom properties reach into every shadow root, where the view's styles read them.
    const root = model.is_served ? document.documentElement : view.el.getRootNode().host
    const isBlank = !model.is_served && (state === "outdated" || !model.sent)
    root.dataset.link = state
    root.style.setProperty("--fs-opacity", state === "live" ? "" : "0.45")
    root.style.setProperty("--fs-status", state === "live" ? "" : "none")
    root.style.setProperty("--fs-pointer", state === "lost" ? "none" : "")
    root.style.setProperty("--fs-display", state !== "live" && isBlank ? "none" : "")
  }
  const confirm = () => requestAnimationFrame(() => {
    el.dataset.frame = model.sent
    model.seen = model.sent
  })
  model.on("sent", () => {
    // A reloaded notebook shows the view as it first was, and gets only the changes from now on.
    if (link === "outdated" || (!model.is_served && !last && model.sent > 1)) return become("outdated")
    last = model.sent
    silence = 0
    become("live")
    if (document.hidden) model.heard = model.sent
    else confirm()
  })
  const watch = setInterval(() => {
    if (!model.sent) model.heard -= 1 // a notebook may lose the first message
    if (link === "live" && ++silence > model.patience) become(model.is_served ? "quiet" : "waiting")
  }, 1000)
  view.model.document.on_event("connection_lost", () => become("lost"))
  stopEchoes(view.model.document)
  model.on("remove", () => {
    clearInterval(watch)
    if (link === "quiet") become("live") // the server has turned the page
  })
  confirm()
}

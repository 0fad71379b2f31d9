// Follows readout.js, and adds fields, buttons and files to its markup.
function dataOf(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "")
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
}

function save(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, {type: "application/octet-stream"}))
  Object.assign(document.createElement("a"), {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60000)
}

function wire({model, el}) {
  const content = el.querySelector(".readout")
  const all = (selector) => content.querySelectorAll(selector)
  let sending = null, received = [], typing = null, revealed = null, unfolded = false

  // One piece at a time, each when the server asks, so that no message is ever too large.
  const sendPiece = async (offset) => {
    const upload = sending, {file, slot, id} = upload
    const data = await dataOf(file.slice(offset, offset + model.piece_bytes)).catch(() => null)
    if (upload !== sending) return
    model.send_msg({do: "piece", slot, id, name: file.name, size: file.size, offset, data})
  }
  const upload = (slot, file) => {
    if (!file) return
    sending = {file, slot, id: (sending?.id ?? 0) + 1}
    sendPiece(0)
  }
  model.on("msg:custom", (message) => {
    if (message.do === "next") return message.id === sending?.id && sendPiece(message.offset)
    if (message.first) received = []
    received.push(message.data)
    if (message.last) save(message.name, received.splice(0))
    else model.send_msg({do: "more"})
  })

  // JupyterLab cannot see a field inside a shadow root, and could take its keys for commands.
  content.addEventListener("focusin", () => {
    let host = content
    while (host.getRootNode().host) host = host.getRootNode().host
    host.dataset.lmSuppressShortcuts = "true"
  })
  content.addEventListener("keydown", ({key, target}) => {
    if (key !== "Enter" || target.type !== "text") return
    target.blur() // in a notebook, Enter alone commits nothing
    target.focus()
  })
  content.addEventListener("input", ({target}) => { typing = target })
  content.addEventListener("change", ({target}) => {
    typing = null
    if (target.type !== "file") {
      const {name, value, checked} = target
      return model.send_msg({do: target.dataset.change, name, value, on: Boolean(checked)})
    }
    upload(target.name, target.files[0])
    target.value = "" // so that the same file, once mended, can be chosen again
  })
  content.addEventListener("click", ({target}) => {
    const button = target.closest("[data-press]")
    if (button) model.send_msg({do: button.dataset.press, value: button.value})
  })
  content.addEventListener("toggle", ({target}) => {
    if (target.matches("details")) unfolded = target.open
  }, true)
  content.addEventListener("dragover", (event) => event.preventDefault())
  content.addEventListener("drop", (event) => {
    event.preventDefault()
    const field = (event.target.closest(".chooser") ?? content).querySelector("[type=file]")
    if (field) upload(field.name, event.dataTransfer.files[0])
  })

  // A field that the user has touched no longer follows its attributes by itself.
  model.on("markup", () => {
    for (const box of all("[type=checkbox]")) box.checked = box.defaultChecked
    for (const option of all("option")) option.selected = option.defaultSelected
    for (const text of all("[type=text]")) if (text !== typing) text.value = text.defaultValue
    for (const details of all("details")) details.open ||= unfolded
    const news = content.querySelector("[data-reveal]")
    if (news && news.dataset.reveal !== revealed) {
      revealed = news.dataset.reveal
      requestAnimationFrame(() => news.scrollIntoView({block: "start"}))
    }
  })
}

export default {
  render(context) {
    render(context)
    wire(context)
  },
}

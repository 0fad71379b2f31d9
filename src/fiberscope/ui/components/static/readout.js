// Changes only the nodes that differ, so focus, open help and selected text outlast a frame.
function morph(old, fresh) {
  const wanted = [...fresh.childNodes]
  wanted.forEach((node, k) => {
    const present = old.childNodes[k]
    if (!present) return old.append(node)
    if (present.isEqualNode(node)) return
    if (present.nodeName !== node.nodeName) return present.replaceWith(node)
    if (node.nodeType === Node.TEXT_NODE) return void (present.data = node.data)
    for (const {name} of [...present.attributes]) {
      if (!node.hasAttribute(name)) present.removeAttribute(name)
    }
    for (const {name, value} of node.attributes) {
      if (present.getAttribute(name) !== value) present.setAttribute(name, value)
    }
    morph(present, node)
  })
  while (old.childNodes.length > wanted.length) old.lastChild.remove()
}

export function render({model, el}) {
  const content = document.createElement("div")
  // The last two classes keep a notebook's MathJax away from labels with dollar signs.
  content.className = "readout tex2jax_ignore mathjax_ignore"
  const template = document.createElement("template")
  const show = () => {
    template.innerHTML = model.markup
    morph(content, template.content)
  }
  model.on("markup", show)
  show()

  const help = Object.assign(document.createElement("div"), {className: "help", role: "tooltip"})
  help.popover = "manual"
  const explain = ({target}) => {
    if (!target.dataset.help) return
    help.textContent = target.dataset.help
    help.showPopover()
    const {left, top, bottom} = target.getBoundingClientRect()
    const fitsBelow = bottom + help.offsetHeight + 12 < innerHeight
    help.style.left = `${Math.max(8, Math.min(left, innerWidth - help.offsetWidth - 8))}px`
    help.style.top = `${fitsBelow ? bottom + 6 : top - help.offsetHeight - 6}px`
  }
  for (const name of ["mouseover", "focusin"]) content.addEventListener(name, explain)
  for (const name of ["mouseout", "focusout", "keydown"]) {
    content.addEventListener(name, () => help.hidePopover())
  }
  content.addEventListener("click", ({target}) => {
    if (!("copy" in target.dataset)) return
    // Browsers offer the clipboard only on secure pages; elsewhere the code is left selected.
    getSelection().selectAllChildren(target.previousSibling)
    navigator.clipboard?.writeText(target.previousSibling.textContent).catch(() => {})
  })
  el.append(content, help)
}

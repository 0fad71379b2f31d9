function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

export function render({model, view}) {
  // Each entry of the history has a name, so that a late address is never written on another one.
  const newEntry = () => ({entry: Math.random().toString(36).slice(2)})
  const visit = () => {
    if (document.documentElement.dataset.link === "lost") return location.reload()
    if (!history.state?.entry) history.replaceState(newEntry(), "")
    mark()
    model.send_msg({entry: history.state.entry, query: location.search.slice(1)})
  }
  const turnTo = (slug) => {
    history.pushState(newEntry(), "", `?page=${slug}`)
    visit()
  }
  const nav = make("nav", {ariaLabel: "Pages"})
  const picker = make("select", {ariaLabel: "Page", onchange: () => turnTo(picker.value)})
  const groups = {}
  const links = model.entries.map(([slug, title, group]) => {
    if (group && !groups[group]) {
      const row = make("div", {className: "group", role: "group", ariaLabel: group}, make("span", {}, group))
      groups[group] = [row, make("optgroup", {label: group})]
      nav.append(row)
      picker.append(groups[group][1])
    }
    // A group's pages are numbered, so that each is one click away and all of them fit.
    const [row, options] = groups[group] ?? [nav, picker]
    const number = options.children.length + 1
    const name = group ? `${number}. ${title}` : title
    const link = make("a", {href: `?page=${slug}`, ariaLabel: name}, group ? number : title)
    link.dataset.page = slug
    row.append(link)
    options.append(make("option", {value: slug}, name))
    return [slug, link]
  })
  const mark = () => {
    picker.value = new URLSearchParams(location.search).get("page")
    for (const [slug, link] of links) link.ariaCurrent = slug === picker.value ? "page" : null
  }
  const record = () => {
    const [entry, query] = model.address
    if (entry === history.state?.entry) history.replaceState({entry}, "", `?${query}`)
    mark()
  }
  history.replaceState({entry: model.address[0]}, "")
  record()
  model.on("address", record)
  const measure = () => { model.is_narrow = innerWidth < 900 }
  // Until the document is ready, the server's answer to anything done here would be dropped.
  document.body.inert = true
  view.model.document.on_event("document_ready", () => {
    document.body.inert = false
    setTimeout(measure)
    addEventListener("resize", measure)
  })
  addEventListener("popstate", visit)
  addEventListener("beforeunload", (event) => {
    if (model.has_upload && document.documentElement.dataset.link !== "lost") event.preventDefault()
  })
  // Any link with data-page, here or in a page's text, turns the page without a reload.
  document.addEventListener("click", (event) => {
    const link = event.composedPath().find((element) => element.dataset?.page)
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    turnTo(link.dataset.page)
  })
  return make("div", {}, nav, picker)
}

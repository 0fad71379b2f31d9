const make = (tag, properties, ...children) => {
  const node = Object.assign(document.createElement(tag), properties)
  node.append(...children)
  return node
}

export function render({model, el}) {
  const grid = make("div", {className: "cells"})
  const read = () => [...grid.children].map(row => [...row.children].map(c => c.value.trim() || "0"))
  let edit = model.shown.edit
  const send = rows => model.send_msg({edit: ++edit, table: rows.map(row => row.join(" ")).join("; ")})
  grid.addEventListener("change", ({target}) => {
    target.defaultValue = target.value
    send(read())
  })
  grid.addEventListener("focusin", ({target}) => {
    target.select()
    // JupyterLab cannot see a field inside a shadow root, and would take its keys for commands.
    let host = grid
    while (host.getRootNode().host) host = host.getRootNode().host
    host.dataset.lmSuppressShortcuts = "true"
  })

  const draw = rows => {
    const [height, width] = [rows.length, rows[0]?.length]
    // The inputs outlast an update of the same shape, and so does the focus.
    if (height !== grid.children.length || width !== grid.firstChild?.children.length) {
      grid.replaceChildren(...rows.map((row, i) => make("div", {}, ...row.map((_, j) =>
        make("input", {inputMode: "numeric", ariaLabel: `Row ${i + 1}, column ${j + 1}`})))))
    }
    rows.forEach((row, i) => row.forEach((count, j) => {
      const cell = grid.children[i].children[j]
      const beingTyped = cell.matches(":focus") && cell.value !== cell.defaultValue
      // Setting the same value again would drop the selection that the next key replaces.
      if (!beingTyped && cell.value !== count) {
        cell.value = count
        if (cell.matches(":focus")) cell.select()
      }
      if (!beingTyped) cell.defaultValue = count
      cell.disabled = model.shown.locked.some(([row, column]) => row === i && column === j)
      cell.title = cell.disabled ? "This pair is fixed." : ""
    }))
    const allowed = [height < model.most, height > 1, width < model.most, width > 1]
    buttons.forEach((button, k) => { button.disabled = !allowed[k] })
    editor.hidden = !height
  }
  const buttons = [
    ["+ row", "Add a row", rows => [...rows, rows[0].map(() => "0")]],
    ["− row", "Remove the last row", rows => rows.slice(0, -1)],
    ["+ col", "Add a column", rows => rows.map(row => [...row, "0"])],
    ["− col", "Remove the last column", rows => rows.map(row => row.slice(0, -1))],
  ].map(([text, ariaLabel, reshape]) => make("button", {ariaLabel, onclick() {
    draw(reshape(read()))
    send(read())
  }}, text))
  const editor = make("div", {className: "editor"},
    make("span", {className: "soft"}, "Starting table: edit it to set the margins"),
    grid, make("div", {className: "reshape"}, ...buttons))

  const show = () => {
    const {table, edit: answered} = model.shown
    if (answered === edit) draw(table ? table.split("; ").map(row => row.split(" ")) : [])
  }
  model.on("shown", show)
  show()
  el.append(editor)
}

// What a log of decisions means today, as gallery/replay.py has it. A row has the columns of a
// corrections file, and its `face` or -1. The oldest row comes first.

// `pictureOf` gives what a row shares with the rows about its face's copies. Returns the rows in
// force, and what each row's name and each given name are called today.
function replay(rows, pictureOf) {
  const undone = new Set(rows.filter(({ action }) => action === "undo").map(({ name }) => name));
  const said = rows.filter((row) => row.action !== "undo" && !undone.has(row.decided_at));
  const stands = rowsInForce(said, pictureOf);

  const today = new Map();
  const called = (name) => today.get(nameKey(name)) ?? name;
  const nameIn = new Map();
  const barred = new Set();
  for (const row of rows.toReversed()) {
    const name = called(row.name);
    nameIn.set(row, name);
    if (!stands.has(row)) continue;
    if (row.old_name) today.set(nameKey(row.old_name), name);
    else if (row.action === "not") barred.add(`${pictureOf(row)} ${name}`);
    else if (barred.has(`${pictureOf(row)} ${name}`)) stands.delete(row);
  }
  return { standing: [...stands], nameIn, called };
}

function rowsInForce(rows, pictureOf) {
  const stands = new Set();
  const [about, giving] = [new Map(), new Map()];
  const listIn = (lists, key) => lists.get(key) ?? lists.set(key, []).get(key);
  const place = new Map(rows.map((row, index) => [row, index]));
  for (const row of rows) {
    const [name, old] = [nameKey(row.name), nameKey(row.old_name)];
    const all = listIn(about, old ? `merge ${old}` : pictureOf(row));
    const earlier = all.filter((other) => stands.has(other));
    let ended = row.action === "not" ? [] : earlier;
    if (old && row.action === "withdraw") {
      ended = earlier.filter((other) => !name || nameKey(other.name) === name).slice(-1);
    } else if (old) {
      const holder = place.get(listIn(giving, old).findLast((other) => stands.has(other))) ?? -1;
      ended = earlier.slice(-1).filter((other) => place.get(other) > holder);
    }
    for (const other of ended) stands.delete(other);
    if (row.action === "withdraw") continue;
    stands.add(row);
    all.push(row);
    if (row.action !== "not") listIn(giving, name).push(row);
  }
  return stands;
}

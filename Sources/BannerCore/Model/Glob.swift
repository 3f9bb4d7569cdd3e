extension String {
  /// Whether the whole text matches a pattern of `*`, `?` and `[…]`, ignoring case and how accents are encoded.
  package func matches(glob: String) -> Bool {
    let text = Array(lowercased())
    let pattern = Array(glob.lowercased())
    var (position, cursor) = (0, 0)
    var retry: (position: Int, cursor: Int)?
    while position < text.count {
      if cursor < pattern.count, pattern[cursor] == "*" {
        cursor += 1
        retry = (position, cursor)
      } else if cursor < pattern.count, let next = step(pattern, at: cursor, over: text[position]) {
        (position, cursor) = (position + 1, next)
      } else if let star = retry {
        (position, cursor) = (star.position + 1, star.cursor)
        retry = (position, cursor)
      } else {
        return false
      }
    }
    return pattern[cursor...].allSatisfy { $0 == "*" }
  }
}

/// Where the pattern goes on, if its element at `index` matches `character`.
private func step(_ pattern: [Character], at index: Int, over character: Character) -> Int? {
  if pattern[index] == "\\", index + 1 < pattern.count { return pattern[index + 1] == character ? index + 2 : nil }
  guard pattern[index] == "[", let end = pattern.dropFirst(index + 2).firstIndex(of: "]") else {
    return pattern[index] == "?" || pattern[index] == character ? index + 1 : nil
  }
  let isNegated = pattern[index + 1] == "!"
  var cursor = index + (isNegated ? 2 : 1)
  var isMember = false
  while cursor < end {
    let last = cursor + 2 < end && pattern[cursor + 1] == "-" ? cursor + 2 : cursor
    if pattern[cursor] <= character && character <= pattern[last] { isMember = true }
    cursor = last + 1
  }
  return isMember != isNegated ? end + 1 : nil
}

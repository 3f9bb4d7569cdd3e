extension String {
  /// Whether the whole text matches a pattern of `*`, `?` and `[…]`, ignoring case and how accents are encoded.
  package func matches(glob: String) -> Bool {
    let text = Array(lowercased())
    let pattern = Array(glob.lowercased())
    var position = 0
    var cursor = 0
    var retry: (position: Int, cursor: Int)?
    while position < text.count {
      if cursor < pattern.count, pattern[cursor] == "*" {
        cursor += 1
        retry = (position, cursor)
      } else if cursor < pattern.count, let next = step(pattern, at: cursor, over: text[position]) {
        position = position + 1
        cursor = next
      } else if let star = retry {
        position = star.position + 1
        cursor = star.cursor
        retry = (position, cursor)
      } else {
        return false
      }
    }
    return pattern[cursor...].allSatisfy { $0 == "*" }
  }
}

/// A warning for each thing in a glob that looks as if it was written for another kind of pattern.
package func doubts(aboutGlob glob: String) -> [String] {
  // An escaped character is plainly meant as it is.
  var pattern: [Character] = []
  var rest = glob[...]
  while let character = rest.popFirst() {
    let isEscaped = character == "\\" && rest.popFirst() != nil
    pattern.append(isEscaped ? " " : character)
  }
  var doubts: [String] = []
  if let word = bracketedWord(in: pattern) {
    doubts.append("[\(word.printable)] matches just one of those characters; for the brackets too, write \\[")
  }
  if pattern.contains("|") {
    doubts.append("| matches only itself, and does not mean \"or\"; write a rule for each choice")
  }
  if pattern.first == "^" || pattern.last == "$" || pattern.starts(with: ".*") {
    doubts.append("this is a glob over the whole text, so ^, $ and . match only themselves; * matches anything")
  }
  return doubts
}

/// What a pair of brackets holds, if that is a word such as `[ALARM]`, and not a choice such as `gr[ae]y` or `[0-9]`.
private func bracketedWord(in pattern: [Character]) -> String? {
  for open in pattern.indices where pattern[open] == "[" {
    guard let close = pattern[open...].firstIndex(of: "]") else { return nil }
    let inside = String(pattern[open + 1..<close])
    let isInsideWord = pattern[..<open].last?.isLetter == true || pattern[(close + 1)...].first?.isLetter == true
    let isRange = inside.count % 3 == 0 && inside.dropFirst().first == "-"
    if !isInsideWord, !isRange, inside.first != "!", inside.contains(where: \.isLetter),
      Set(inside.lowercased()).count > 1
    {
      return inside
    }
  }
  return nil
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

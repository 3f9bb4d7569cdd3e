/// One of a fixed set of words, read without regard to case or to `_` for `-`.
package protocol Keyword: RawRepresentable, CaseIterable where RawValue == String {}

extension Keyword {
  package static var words: [String] { allCases.map(\.rawValue) }

  package init(parsing text: String) throws {
    guard let value = Self(rawValue: text.keyword) else { throw Problem(word: text, choices: Self.words) }
    self = value
  }
}

extension String {
  /// The form in which keys and keywords are compared.
  package var keyword: String {
    if utf8.allSatisfy({ $0 > 0x20 && $0 != 0x5F && !(0x41...0x5A).contains($0) }) { return self }
    let bytes = trimmed.utf8.map { $0 == 0x5F ? 0x2D : (0x41...0x5A).contains($0) ? $0 + 0x20 : $0 }
    return String(decoding: bytes, as: UTF8.self)
  }

  /// " (did you mean …?)" for the nearest choice; nothing if none is near, unless `always`.
  package func suggestion(among choices: [String], always: Bool = false) -> String {
    let word = Array(keyword.utf8.prefix(40))
    let ranked = choices.map { (choice: $0, distance: editDistance(word, Array($0.utf8))) }
    guard let best = ranked.min(by: { $0.distance < $1.distance }) else { return "" }
    if best.distance <= Swift.max(2, word.count / 2), best.distance < word.count {
      return " (did you mean \"\(best.choice)\"?)"
    }
    return always ? " (the nearest is \"\(best.choice)\")" : ""
  }
}

private func editDistance(_ first: [UInt8], _ second: [UInt8]) -> Int {
  var row = Array(0...second.count)
  for (index, byte) in first.enumerated() {
    var diagonal = index
    row[0] = index + 1
    for column in second.indices {
      let cost = min(row[column] + 1, row[column + 1] + 1, diagonal + (byte == second[column] ? 0 : 1))
      diagonal = row[column + 1]
      row[column + 1] = cost
    }
  }
  return row[second.count]
}

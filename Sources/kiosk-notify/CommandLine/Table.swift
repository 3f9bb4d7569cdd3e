import BannerDaemon

/// Prints rows in columns, safe for a terminal.
func say(table rows: [[String]]) throws {
  let cells = rows.map { $0.map(\.printable) }
  let widths = (0..<(cells.first?.count ?? 0)).map { column in cells.map { $0[column].count }.max() ?? 0 }
  try say(
    cells.map { zip($0, widths).map { $0.padded(to: $1 + 2) }.joined() }.map(\.trimmedAtEnd).joined(separator: "\n"))
}

extension String {
  func padded(to width: Int) -> String { self + String(repeating: " ", count: max(0, width - count)) }

  fileprivate var trimmedAtEnd: String { String(dropLast(reversed().prefix { $0 == " " }.count)) }
}

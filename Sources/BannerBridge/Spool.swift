import Glibc

/// What must outlive the bridge: named values, in the order in which they were first set.
///
/// Its file is a line for each change, and is written afresh when most of those are out of date. A line that is damaged
/// costs only itself.
package final class Spool {
  private let file: LineFile?
  private var values: [String: (order: Int, value: JSON)] = [:]
  private var lastOrder: Int = 0
  private var unwritten: [UInt8] = []
  private var needsSync: Bool = false
  /// How much the file has grown since it was written afresh; nil if it must be now.
  private var growth: Int? = 0
  private var freshSize: Int = 0

  /// With no directory, it is in memory only.
  package init(directory: String?) throws {
    file = directory.map { LineFile(path: $0 + "/spool.jsonl", mode: 0o600) }
    guard let file else { return }
    try Files.makeDirectory(file.path.parentPath, mode: 0o700, syncs: true)
    if !Files.isMissing(file.path) { read(try Files.read(file.path, limit: 512 << 20)) }
    growth = nil
  }

  package func read(_ bytes: [UInt8]) {
    for line in bytes.split(separator: 0x0A) {
      guard let change = try? JSON(parsing: Array(line)), let name = change["name"]?.text else { continue }
      store(change["value"], as: name)
    }
  }

  package subscript(name: String) -> JSON? { values[name]?.value }

  package func all(withPrefix prefix: String) -> [(name: String, value: JSON)] {
    values.filter { $0.key.hasPrefix(prefix) }.sorted { $0.value.order < $1.value.order }.map {
      ($0.key, $0.value.value)
    }
  }

  /// Nil removes it. With `syncs`, it will outlive a power cut too.
  package func set(_ name: String, to value: JSON?, syncs: Bool = false) {
    guard value != self[name] else { return }
    store(value, as: name)
    guard file != nil else { return }
    unwritten += Self.line(name, value)
    needsSync = needsSync || syncs
  }

  /// Call it before anyone is told that the spool has something.
  package func flush() throws {
    guard let file, !unwritten.isEmpty else { return }
    let bytes = unwritten
    let grown = growth.map { $0 + bytes.count }
    unwritten = []
    growth = nil
    if let grown, grown < max(1 << 20, freshSize) {
      try file.append(bytes, syncs: needsSync)
      growth = grown
    } else {
      let everything = all(withPrefix: "").flatMap(Self.line)
      try Files.replace(file.path, with: everything, syncs: true)
      file.close()
      freshSize = everything.count
      growth = 0
    }
    needsSync = false
  }

  private static func line(_ name: String, _ value: JSON?) -> [UInt8] {
    JSON.compact(["name": name, "value": value]).lineBytes
  }

  private func store(_ value: JSON?, as name: String) {
    lastOrder += 1
    values[name] = value.map { (values[name]?.order ?? lastOrder, $0) }
  }
}

import Glibc

/// `events.jsonl`. When it is full it becomes `events.jsonl.1`, in place of the one before.
final class EventLog {
  private let file: LineFile

  init(directory: String) { file = LineFile(path: directory + "/events.jsonl", mode: 0o640) }

  func append(_ lines: [[UInt8]], syncs: Bool) throws {
    // One byte may go to end a torn line.
    var room = Limits.logBytes - 1 - Int(Files.status(file.path)?.st_size ?? 0)
    var chunk: [UInt8] = []
    for line in lines {
      if line.count > room {
        if !chunk.isEmpty { try file.append(chunk, syncs: syncs) }
        try check(rename(file.path, file.path + ".1"), file.path.printable)
        file.close()
        chunk = []
        room = Limits.logBytes
      }
      chunk += line
      room -= line.count
    }
    try file.append(chunk, syncs: syncs)
  }
}

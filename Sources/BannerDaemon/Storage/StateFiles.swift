import Glibc

/// The files of one state directory. Its calls block, and one thread uses it at a time.
final class StateFiles {
  /// What one save writes.
  struct Batch {
    var live: SavedState?
    var history: SavedState?
    /// Those since the last batch.
    var events: [BannerEvent] = []
    /// With these, the file of recent events starts afresh.
    var recent: [BannerEvent]?
    var isLogged: Bool = false
  }

  /// What went wrong with each part of a batch, with the remedy.
  struct Troubles {
    var live: String?
    var image: String?
    var history: String?
    var events: String?
  }

  static let loss: String = "state cannot be saved, so a restart would lose it"

  let directory: String
  /// Whether what is written must outlive a power cut.
  let syncs: Bool
  private let recent: LineFile
  private let log: EventLog
  private var pictures: [(picture: Picture, name: String)] = []
  private var lastPicture: Int = 0

  init(directory: String, syncs: Bool) {
    self.directory = directory
    self.syncs = syncs
    recent = LineFile(path: directory + "/recent.jsonl", mode: 0o600)
    log = EventLog(directory: directory.parentPath)
  }

  var hasState: Bool { Files.status(directory + "/state.json") != nil }

  func describe(_ error: any Error, as loss: String = StateFiles.loss) -> String {
    "\(loss): \(error); give \(directory.printable) room, and let the daemon write to it"
  }

  // MARK: Reading

  /// Adds what can be read to `state`, and returns warnings. A file that cannot be is set aside.
  func read(into state: inout SavedState) -> [String] {
    var warnings: [String] = []
    for path in ["state", "history"].map({ "\(directory)/\($0).json" }) where Files.status(path) != nil {
      do {
        guard Files.status(path)?.kind == S_IFREG else { throw Problem("it is not a regular file") }
        try state.read(Files.read(path))
      } catch {
        rename(path, path + ".unread")
        warnings.append("\(path) was set aside as \(path.lastComponent).unread: \(error)")
      }
    }
    for index in state.banners.indices {
      let item = state.banners[index]
      for case (let slot, let name?) in [
        (ImageSlot.icon, item.pictureName?.lastComponent), (.image, item.imageName?.lastComponent),
      ] {
        guard let picture = (try? Files.read("\(directory)/\(name)", limit: 32 << 20)).flatMap(Picture.init(saved:))
        else {
          warnings.append("the image of banner \(item.id.quoted) is damaged; it shows without")
          continue
        }
        state.banners[index].pictures[slot] = picture
        pictures.append((picture, name))
      }
    }
    return warnings
  }

  /// The recent events, and whether the last that was written is among them.
  func readRecent() -> (events: [BannerEvent], isWhole: Bool) {
    let bytes = (try? Files.read(Files.openRegular(recent.path), name: recent.path, limit: 64 << 20)) ?? []
    let lines = bytes.split(separator: 0x0A).suffix(2 * Limits.recentEvents)
    let events = lines.map { (try? JSON(parsing: Array($0))).flatMap(BannerEvent.init(json:)) }
    return (events.compactMap { $0 }, events.last.map { $0 != nil } ?? false)
  }

  // MARK: Writing

  /// The state goes first, and holds the batch's events, so that a crash never leaves one without the other.
  func write(_ batch: Batch) -> Troubles {
    var troubles = Troubles()
    if let live = batch.live { writeLive(live, troubles: &troubles) }
    if let history = batch.history { troubles.history = write(history.historyDocument, as: "history.json") }
    do { try writeEvents(of: batch) } catch { troubles.events = describe(error, as: "events cannot be recorded") }
    return troubles
  }

  /// State that has moved elsewhere must not come back from here.
  func remove() {
    for name in Files.names(in: directory) where !name.hasSuffix(".unread") { unlink("\(directory)/\(name)") }
  }

  private func write(_ document: JSON, as name: String) -> String? {
    do {
      try replace(name, with: document.lineBytes)
      return nil
    } catch {
      return describe(error)
    }
  }

  private func replace(_ name: String, with bytes: [UInt8]) throws {
    try Files.makeDirectory(directory, mode: 0o700, syncs: syncs)
    try Files.replace("\(directory)/\(name)", with: bytes, syncs: syncs)
  }

  private func writeEvents(of batch: Batch) throws {
    // Events that change nothing lasting are left to the kernel to write back, which spares the flash.
    let syncs = syncs && batch.live != nil
    let lines = batch.events.suffix(batch.isLogged ? .max : Limits.recentEvents).map(\.json.lineBytes)
    if let all = batch.recent {
      try replace(recent.path.lastComponent, with: all.flatMap(\.json.lineBytes))
      recent.close()
    } else if !lines.isEmpty {
      try recent.append(Array(lines.suffix(Limits.recentEvents).joined()), syncs: syncs)
    }
    if batch.isLogged, !lines.isEmpty { try log.append(lines, syncs: syncs) }
  }

  private func writeLive(_ live: SavedState, troubles: inout Troubles) {
    var state = live
    for index in state.banners.indices {
      // A full disk may cost a banner its image, but not its place.
      do {
        state.banners[index].pictureName = try state.banners[index].pictures.icon.map(name)
        state.banners[index].imageName = try state.banners[index].pictures.image.map(name)
      } catch {
        troubles.image = describe(
          error, as: "an image cannot be saved, so after a restart its banner would show without")
      }
    }
    troubles.live = write(state.liveDocument, as: "state.json")
    if troubles.live == nil { removePictures(notIn: state) }
  }

  private func removePictures(notIn state: SavedState) {
    let kept = Set(state.banners.compactMap(\.pictureName) + state.banners.compactMap(\.imageName))
    guard pictures.count != kept.count else { return }
    pictures.removeAll { !kept.contains($0.name) }
    for name in Files.names(in: directory) where name.hasPrefix("picture-") && !kept.contains(name) {
      unlink("\(directory)/\(name)")
    }
  }

  private func name(of picture: Picture) throws -> String {
    if let known = pictures.first(where: { $0.picture === picture }) { return known.name }
    repeat { lastPicture += 1 } while pictures.contains { $0.name == "picture-\(lastPicture)" }
    let name = "picture-\(lastPicture)"
    try replace(name, with: picture.savedBytes)
    pictures.append((picture, name))
    return name
  }
}

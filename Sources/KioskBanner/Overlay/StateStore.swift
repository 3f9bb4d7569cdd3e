import Glibc

/// Keeps the Stage's saved state in files, each replaced whole.
package final class StateStore {
  private static let historyDelay: Time = .seconds(2)
  private static let retryDelay: Time = .seconds(1)
  /// Ids are reserved this many at a time, so that a passing banner costs no write.
  private static let idBlock: Int = 1000

  private let directory: String
  private var saved: (durable: Int, history: Int) = (0, 0)
  private var idCeiling: Int = 0
  private var historyDue: Time?
  private var retry: Time?
  private var files: [(picture: Picture, name: String)] = []
  private var lastPicture: Int = 0

  package init(directory: String) { self.directory = directory }

  package var nextWake: Time? { retry ?? historyDue }

  /// Restores what can be read. A file that cannot is set aside, with a warning.
  package func restore(_ stage: inout Stage, epoch: Time = .epoch) -> [String] {
    var state = SavedState()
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
      guard let name = state.banners[index].pictureName?.lastComponent else { continue }
      guard let picture = (try? Files.read("\(directory)/\(name)")).flatMap(Picture.init(saved:)) else {
        warnings.append("the image of banner \(state.banners[index].id.quoted) is damaged; it shows without")
        continue
      }
      state.banners[index].picture = picture
      files.append((picture, name))
    }
    stage.restore(state, epoch: epoch)
    (saved, idCeiling) = ((stage.revisions.durable, stage.revisions.history), stage.nextID)
    return warnings
  }

  /// Writes what is due. It throws once for a run of failures, and keeps trying.
  package func save(_ stage: Stage, at now: Time, isFinal: Bool = false) throws {
    if stage.revisions.history != saved.history { historyDue = historyDue ?? now + Self.historyDelay }
    let isLiveDue = stage.revisions.durable != saved.durable || stage.nextID > idCeiling || isFinal
    let isHistoryDue = historyDue.map { now >= $0 || isFinal } ?? false
    guard isLiveDue || isHistoryDue, isFinal || retry.map({ now >= $0 }) ?? true else { return }
    var state = stage.savedState(epoch: .epoch, withHistory: isHistoryDue)
    do {
      try Files.makeDirectory(directory, mode: 0o700)
      if isLiveDue {
        state.nextID = isFinal ? stage.nextID : stage.nextID > idCeiling ? stage.nextID + Self.idBlock : idCeiling
        try saveLive(state)
        (saved.durable, idCeiling, state.nextID) = (stage.revisions.durable, state.nextID, stage.nextID)
      }
      if isHistoryDue {
        try Files.replace(directory + "/history.json", with: state.historyDocument.lineBytes)
        (saved.history, historyDue) = (stage.revisions.history, nil)
      }
      retry = nil
    } catch {
      defer { retry = now + Self.retryDelay }
      if retry == nil { throw Problem("state cannot be saved, so a restart would lose it: \(error)") }
    }
  }

  private func saveLive(_ live: SavedState) throws {
    var state = live
    for index in state.banners.indices {
      // A full disk may cost a banner its image, but not its place.
      state.banners[index].pictureName = state.banners[index].picture.flatMap { try? name(of: $0) }
    }
    try Files.replace(directory + "/state.json", with: state.liveDocument.lineBytes)
    let kept = Set(state.banners.compactMap(\.pictureName))
    guard files.count != kept.count else { return }
    files.removeAll { !kept.contains($0.name) }
    for name in Files.names(in: directory) where name.hasPrefix("picture-") && !kept.contains(name) {
      unlink("\(directory)/\(name)")
    }
  }

  private func name(of picture: Picture) throws -> String {
    if let known = files.first(where: { $0.picture === picture }) { return known.name }
    repeat { lastPicture += 1 } while files.contains { $0.name == "picture-\(lastPicture)" }
    let name = "picture-\(lastPicture)"
    try Files.replace("\(directory)/\(name)", with: picture.savedBytes)
    files.append((picture, name))
    return name
  }
}

/// A saved image is its width, its height and its premultiplied pixels, each a little-endian 32-bit word. Encoding a
/// PNG would be too slow for the loop.
extension Picture {
  fileprivate var savedBytes: [UInt8] {
    [UInt32(size.width), UInt32(size.height)].withUnsafeBytes(Array.init)
      + UnsafeRawBufferPointer(start: pixels, count: byteCount)
  }

  package convenience init?(saved bytes: [UInt8]) {
    guard bytes.count > 8 else { return nil }
    let sides = [0, 4].map { offset in
      Int(bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: UInt32.self) })
    }
    guard sides.allSatisfy((1...Limits.imageSide).contains), bytes.count == 8 + sides[0] * sides[1] * 4 else {
      return nil
    }
    self.init(unfilled: Size(width: sides[0], height: sides[1]))
    UnsafeMutableRawBufferPointer(start: pixels, count: byteCount).copyBytes(from: bytes[8...])
  }
}

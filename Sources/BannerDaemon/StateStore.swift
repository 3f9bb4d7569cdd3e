import CLinux
import Glibc

/// Keeps the ledger's saved state in files, each replaced whole.
package final class StateStore {
  private static let historyDelay: Time = .seconds(2)
  private static let retryDelay: Time = .seconds(1)
  /// Ids are reserved this many at a time, so that a passing banner costs no write.
  private static let idBlock: Int = 1000

  private static let loss: String = "state cannot be saved, so a restart would lose it"

  /// Why the live banners are not saved as they are, with the remedy.
  package private(set) var liveTrouble: String?
  private var historyTrouble: String?
  private let directory: String
  private var saved: (durable: Int, history: Int) = (0, 0)
  /// The last revision that was tried, so that a new change need not wait for `retry`.
  private var tried: Int = 0
  private var idCeiling: Int = 0
  private var historyDue: Time?
  private var retry: Time?
  private var files: [(picture: Picture, name: String)] = []
  private var lastPicture: Int = 0

  package init(directory: String) { self.directory = directory }

  package var nextWake: Time? { retry ?? historyDue }

  package var trouble: String? { liveTrouble ?? historyTrouble }

  /// Why the next save will fail, if that can be told without writing.
  package func foreseeTrouble() -> String? {
    let place = Files.status(directory) == nil ? directory.parentPath : directory
    var space = statvfs()
    if access(place, W_OK) != 0 || statvfs(place, &space) != 0 { return describe(SystemError(place.printable)) }
    let isFull = space.f_blocks > 0 && space.f_bfree == 0
    return isFull ? describe(SystemError(code: ENOSPC, place.printable)) : nil
  }

  /// The files may have been removed, so all is saved again.
  package func forgetFiles() {
    saved = (-1, -1)
    files = []
    retry = nil
  }

  /// The state as a file in memory, without its images, for when there is no directory to keep it in.
  package func stash(_ ledger: Ledger) throws -> Descriptor {
    let state = ledger.savedState(epoch: .epoch, withHistory: true)
    return try Files.inMemory(state.liveDocument.lineBytes + state.historyDocument.lineBytes, name: "state")
  }

  /// Restores what can be read. A file that cannot is set aside, with a warning.
  package func restore(_ stages: StageSet, stash: Descriptor? = nil, epoch: Time = .epoch) -> [String] {
    var state = SavedState()
    var warnings: [String] = []
    do {
      let documents = try stash.map { try Files.read($0, name: "state") } ?? []
      for line in documents.split(separator: 0x0A) { try state.read(Array(line)) }
    } catch {
      warnings.append("the state that the last daemon handed over is damaged: \(error)")
    }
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
    stages.restore(state, epoch: epoch)
    let ledger = stages.ledger
    if stash == nil { saved = (ledger.durableRevision, ledger.historyRevision) }
    idCeiling = ledger.numbering.next
    return warnings
  }

  /// Writes what is due. It throws once for a run of failures, and keeps trying.
  package func save(_ ledger: Ledger, at now: Time, isFinal: Bool = false) throws {
    let nextID = ledger.numbering.next
    // After the last number comes the first again.
    let needsIDs = nextID > idCeiling || nextID < idCeiling - Self.idBlock
    if ledger.historyRevision != saved.history { historyDue = historyDue ?? now + Self.historyDelay }
    let isLiveDue = ledger.durableRevision != saved.durable || needsIDs || isFinal
    let isHistoryDue = historyDue.map { now >= $0 || isFinal } ?? false
    let mayTry = isFinal || ledger.durableRevision != tried || retry.map { now >= $0 } ?? true
    guard isLiveDue || isHistoryDue, mayTry else { return }
    tried = ledger.durableRevision
    let state = ledger.savedState(epoch: .epoch, withHistory: isHistoryDue)
    if isLiveDue {
      let ceiling = isFinal ? nextID : needsIDs ? nextID + Self.idBlock : idCeiling
      liveTrouble = saveLive(state, idCeiling: ceiling)
      if liveTrouble == nil { saved.durable = ledger.durableRevision }
    }
    if isHistoryDue { historyTrouble = write(state.historyDocument, as: "history.json") }
    if isHistoryDue, historyTrouble == nil {
      saved.history = ledger.historyRevision
      historyDue = nil
    }
    let isKnown = retry != nil
    retry = trouble == nil ? nil : now + Self.retryDelay
    if let trouble, !isKnown { throw Problem(trouble) }
  }

  private func describe(_ error: any Error, as loss: String = StateStore.loss) -> String {
    "\(loss): \(error); give \(directory.printable) room, and let the daemon write to it"
  }

  /// Returns what went wrong.
  private func write(_ document: JSON, as name: String) -> String? {
    do {
      try Files.makeDirectory(directory, mode: 0o700)
      try Files.replace("\(directory)/\(name)", with: document.lineBytes)
      return nil
    } catch {
      return describe(error)
    }
  }

  /// Returns what went wrong.
  private func saveLive(_ live: SavedState, idCeiling ceiling: Int) -> String? {
    var state = live
    var imageTrouble: String?
    state.nextID = ceiling
    for index in state.banners.indices {
      // A full disk may cost a banner its image, but not its place.
      do { state.banners[index].pictureName = try state.banners[index].picture.map(name) } catch {
        imageTrouble = describe(error, as: "an image cannot be saved, so after a restart its banner would show without")
      }
    }
    if let trouble = write(state.liveDocument, as: "state.json") { return trouble }
    idCeiling = ceiling
    removePictures(notIn: state)
    return imageTrouble
  }

  private func removePictures(notIn state: SavedState) {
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
    try Files.makeDirectory(directory, mode: 0o700)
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

import CLinux
import Glibc

/// Decides what of the ledger and the journal is saved, and when.
///
/// In the runtime directory, which is memory, a save is made at once. In a storage directory a worker makes it and syncs
/// it, one at a time, and whatever happens meanwhile goes in the next.
package final class StateStore {
  /// Where state is kept.
  package struct Place {
    let directory: String
    /// With one, state is synced to the disk.
    var worker: Worker?
    var keepsLog: Bool = false
  }

  private static let retryDelay: Time = .seconds(1)
  /// A disk that takes longer than this keeps nobody waiting any more.
  private static let patience: Time = .seconds(5)
  /// Ids and event numbers are reserved this many at a time, so that a passing banner costs no sync.
  private static let idBlock: Int = 1000
  private static let seqBlock: Int = 100_000
  private static let mostUnsavedEvents: Int = 8192
  private static let boot: String? = Files.text("/proc/sys/kernel/random/boot_id")

  let gate: SaveGate = SaveGate()
  package private(set) var journal: Journal = Journal()
  private var place: Place
  private var files: StateFiles
  /// Where state was until now. It is emptied once the new place has it.
  private var formerFiles: StateFiles?
  private var troubles: StateFiles.Troubles = StateFiles.Troubles()
  /// A trouble that has yet to be thrown.
  private var news: String?
  private var saved: (durable: Int, history: Int) = (0, 0)
  /// The last revision that was tried, so that a new change need not wait for `retry`.
  private var tried: Int = 0
  private var idCeiling: Int = 0
  private var seqCeiling: Int = 0
  private var unsavedEvents: [BannerEvent] = []
  /// How many lines the file of recent events has; nil if it must be written afresh.
  private var recentLines: Int?
  private var historyDue: Time?
  private var retry: Time?
  private var budget: SyncBudget = SyncBudget()
  private var syncDue: Time?
  /// When the save that is under way began, and whether it has outlasted our patience.
  private var running: (since: Time, isLate: Bool)?

  package init(_ place: Place) {
    self.place = place
    files = StateFiles(directory: place.directory, syncs: place.worker != nil)
  }

  package convenience init(directory: String) { self.init(Place(directory: directory)) }

  package var nextWake: Time? {
    guard let running else { return syncDue ?? retry ?? historyDue }
    return running.isLate ? nil : running.since + Self.patience
  }

  /// Why the live banners are not saved as they are, with the remedy.
  package var liveTrouble: String? {
    running?.isLate == true ? files.describe(Problem("the disk does not answer")) : troubles.live ?? troubles.image
  }

  package var trouble: String? { liveTrouble ?? troubles.history ?? troubles.events }

  /// Why the next save will fail, if that can be told without writing.
  package func foreseeTrouble() -> String? {
    // Asking a disk may block.
    guard !files.syncs else { return nil }
    let path = Files.status(place.directory) == nil ? place.directory.parentPath : place.directory
    var space = statvfs()
    if access(path, W_OK) != 0 || statvfs(path, &space) != 0 { return files.describe(SystemError(path.printable)) }
    let isFull = space.f_blocks > 0 && space.f_bfree == 0
    return isFull ? files.describe(SystemError(code: ENOSPC, path.printable)) : nil
  }

  /// Numbers an event, and has it saved.
  func record(_ unnumbered: BannerEvent) -> BannerEvent {
    let event = journal.add(unnumbered)
    if unsavedEvents.count == Self.mostUnsavedEvents { unsavedEvents.removeFirst(Self.mostUnsavedEvents / 2) }
    unsavedEvents.append(event)
    return event
  }

  /// Saves everything again, in the same place or another.
  func move(to new: Place) {
    if new.directory != place.directory { formerFiles = formerFiles ?? files }
    if formerFiles?.directory == new.directory { formerFiles = nil }
    place = new
    files = StateFiles(directory: new.directory, syncs: new.worker != nil)
    saved = (-1, -1)
    historyDue = .zero
    recentLines = nil
    retry = nil
  }

  /// The state as a file in memory, without its images, for when there is no directory to keep it in.
  package func stash(_ ledger: Ledger) throws -> Descriptor {
    var state = ledger.savedState(epoch: .epoch, withHistory: true)
    state.nextSeq = journal.nextSeq + Self.seqBlock
    state.boot = Self.boot
    return try Files.inMemory(state.liveDocument.lineBytes + state.historyDocument.lineBytes, name: "state")
  }

  /// Restores what can be read, and returns warnings. State in the `runtime` directory is the newer, as that is where it
  /// was kept until the config changed.
  package func restore(_ stages: StageSet, runtime: String? = nil, stash: Descriptor? = nil, epoch: Time = .epoch)
    -> [String]
  {
    var state = SavedState()
    var warnings: [String] = []
    do {
      let documents = try stash.map { try Files.read($0, name: "state") } ?? []
      for line in documents.split(separator: 0x0A) { try state.read(Array(line)) }
    } catch {
      warnings.append("the state that the last daemon handed over is damaged: \(error)")
    }
    let earlier = runtime.flatMap { $0 == place.directory ? nil : StateFiles(directory: $0, syncs: false) }
    let source = earlier.flatMap { $0.hasState ? $0 : nil } ?? files
    warnings += source.read(into: &state)
    stages.restore(state, epoch: epoch, boot: Self.boot)
    let ledger = stages.ledger
    if stash == nil { saved = (ledger.durableRevision, ledger.historyRevision) }
    idCeiling = ledger.numbering.next

    // The kernel keeps what a crashed daemon wrote, but after a power cut events may have been told and then lost.
    let (recent, isWhole) = source.readRecent()
    let isComplete = isWhole && state.boot != nil && state.boot == Self.boot
    let afterDamage = state.boot == nil ? recent.last.map { $0.seq + Self.seqBlock } : nil
    journal = Journal(saved: recent + state.events, nextSeq: isComplete ? 1 : afterDamage ?? state.nextSeq)
    unsavedEvents = state.events.filter { $0.seq > recent.last?.seq ?? 0 }
    if source !== files {
      formerFiles = source
      move(to: place)
    }
    return warnings
  }

  /// Starts what is due, and opens the gate for what needs no saving. It throws once for a run of failures, and keeps
  /// trying. `isAwaited` says that a sender is waiting for a reply.
  package func save(_ ledger: Ledger, at now: Time, isAwaited: Bool = false, isFinal: Bool = false) throws {
    if let since = running?.since {
      if now >= since + Self.patience {
        running?.isLate = true
        gate.pass(gate.begin())
      }
    } else {
      startWhatIsDue(ledger, at: now, isAwaited: isAwaited, isFinal: isFinal)
      if isFinal { place.worker?.finishAll() }
    }
    guard let trouble = news else { return }
    news = nil
    throw Problem(trouble)
  }

  private func startWhatIsDue(_ ledger: Ledger, at now: Time, isAwaited: Bool, isFinal: Bool) {
    let nextID = ledger.numbering.next
    // After the last number comes the first again.
    let needsIDs = nextID > idCeiling || nextID < idCeiling - Self.idBlock
    let needsSeqs = journal.nextSeq > max(1, seqCeiling)
    if ledger.historyRevision != saved.history { historyDue = historyDue ?? now + .seconds(files.syncs ? 30 : 2) }
    let isLiveDue = ledger.durableRevision != saved.durable || needsIDs || needsSeqs || isFinal
    let isHistoryDue = historyDue.map { now >= $0 || isFinal } ?? false
    let isRetryDue = retry.map { now >= $0 } ?? false
    let mayTry = isFinal || ledger.durableRevision != tried || retry == nil || isRetryDue
    syncDue = nil
    guard isLiveDue || isHistoryDue || isRetryDue || !unsavedEvents.isEmpty, mayTry else {
      return gate.pass(gate.begin())
    }
    let isRecentDue = recentLines.map { $0 >= 8 * Limits.recentEvents } ?? true
    if files.syncs, isLiveDue || isHistoryDue || isRecentDue, !isFinal {
      let allowed = budget.nextSync(isAwaited: isAwaited)
      guard now >= allowed else {
        syncDue = allowed
        return
      }
      budget.spend(at: now)
    }

    var batch = StateFiles.Batch(events: unsavedEvents, isLogged: place.keepsLog)
    unsavedEvents = []
    if isRecentDue { batch.recent = Array(journal.recent) }
    if isLiveDue || isHistoryDue {
      var state = ledger.savedState(epoch: .epoch, withHistory: isHistoryDue)
      if isHistoryDue { batch.history = state }
      state.nextID = isFinal ? nextID : needsIDs ? nextID + Self.idBlock : idCeiling
      state.nextSeq = isFinal ? journal.nextSeq : needsSeqs ? journal.nextSeq + Self.seqBlock : seqCeiling
      state.nextSeq = max(1, state.nextSeq)
      state.events = batch.events.suffix(Limits.recentEvents)
      state.boot = Self.boot
      if isLiveDue { batch.live = state }
    }
    tried = ledger.durableRevision
    write(batch, revisions: (ledger.durableRevision, ledger.historyRevision), at: now)
  }

  private func write(_ batch: StateFiles.Batch, revisions: (durable: Int, history: Int), at now: Time) {
    let number = gate.begin()
    let files = files
    let former = batch.live != nil && batch.history != nil ? formerFiles : nil
    func work() -> StateFiles.Troubles {
      let found = files.write(batch)
      if found.live == nil, found.history == nil { former?.remove() }
      return found
    }
    func finish(_ found: StateFiles.Troubles) {
      running = nil
      gate.pass(number)
      if files === self.files { note(found, of: batch, revisions: revisions, at: now) }
      if found.live == nil, found.history == nil, former === formerFiles { formerFiles = nil }
    }
    guard let worker = place.worker else { return finish(work()) }
    running = (now, false)
    worker.run(work, then: finish)
  }

  private func note(
    _ found: StateFiles.Troubles, of batch: StateFiles.Batch, revisions: (durable: Int, history: Int), at now: Time
  ) {
    if let live = batch.live {
      troubles.live = found.live
      troubles.image = found.image
      if found.live == nil {
        idCeiling = live.nextID
        seqCeiling = live.nextSeq
      }
      if liveTrouble == nil { saved.durable = revisions.durable }
    }
    if batch.history != nil {
      troubles.history = found.history
      if found.history == nil {
        saved.history = revisions.history
        historyDue = nil
      }
    }
    troubles.events = found.events
    let added = min(batch.events.count, Limits.recentEvents)
    recentLines = found.events != nil ? nil : batch.recent?.count ?? recentLines.map { $0 + added }
    if retry == nil { news = trouble }
    retry = trouble == nil ? nil : now + Self.retryDelay
  }
}

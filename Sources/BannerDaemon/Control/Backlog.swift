/// The commands that wait for a display, a font, an image or memory, and the order in which they are done.
///
/// A sender's commands are done in the order sent, and so are commands about one banner, whoever sent them. But an
/// alarm must not wait for its sender's images. So while a sender has an image in the backlog we read on, and what is
/// found may overtake: an alarm passes everything of lower priority, and if it has no image itself, the images of its
/// own priority that have not been started. A job is *hurried*, and shown without its image, when a later command
/// makes the image pointless, or when its sender has kept the backlog full.
final class Backlog {
  private static let capacity: Int = 256
  /// How long the backlog may stay full, and so hide an alarm that has not been read.
  private static let patience: Time = .seconds(1)

  private var jobs: [Job] = []
  private var starts: Int = 0
  private var fullSince: Time?
  private var hasChanged: Bool = false
  private(set) var footprint: Int = 0

  private var isFull: Bool { jobs.count >= Self.capacity || footprint >= ClientBudget.backlogBytes }

  var nextWake: Time? {
    if hasChanged { return .zero }
    return isFull && oldestImageOfAFlood != nil ? fullSince.map { $0 + Self.patience } : nil
  }

  /// Takes a job, and starts it at once if it may.
  func add(_ job: Job, hasRoom: () -> Bool, start: (Job) -> Void) {
    job.awaited = jobs.filter(job.concerns)
    if job.request.command != .list, !job.hasImage {
      for earlier in job.awaited { hurry(earlier, because: "a later command ended this banner first") }
    }
    // Frames that come faster than they can be decoded are skipped.
    for earlier in job.awaited where earlier.state == .waiting && job.hasImage && job.supersedes(earlier) {
      earlier.incoming?.skip()
      hasChanged = true
    }
    jobs.append(job)
    footprint += job.footprint
    job.connection.unfinishedCommands += 1
    startIfFree(job, hasRoom: hasRoom, start: start)
    if job.state != .done { updateReading(of: job.connection) }
  }

  func finish(_ job: Job) {
    job.state = .done
    job.awaited = []
    jobs.removeAll { $0 === job }
    footprint -= job.footprint
    job.connection.unfinishedCommands -= 1
    updateReading(of: job.connection)
    hasChanged = !jobs.isEmpty
    if jobs.isEmpty { fullSince = nil }
  }

  /// Starts every job that has become free to start.
  func turn(at now: Time, hasRoom: () -> Bool, start: (Job) -> Void) {
    if isFull { fullSince = fullSince ?? now }
    if isFull, let fullSince, now - fullSince >= Self.patience, let job = oldestImageOfAFlood {
      hurry(job, because: "too many images are waiting")
    }
    guard hasChanged || jobs.contains(where: \.hasLongReply) else { return }
    hasChanged = false
    // What is quick goes first, or it would find the next image started already.
    for job in jobs.filter({ !$0.hasImage }) + jobs.filter(\.hasImage) {
      startIfFree(job, hasRoom: hasRoom, start: start)
    }
    for job in jobs where job.connection.isBusy { updateReading(of: job.connection) }
  }

  /// Hands over every banner and dismissal as it is, in order. The daemon is stopping.
  func drain(_ perform: (Job) -> Void) {
    for job in jobs where job.state != .done && (job.state == .waiting || job.incoming != nil) {
      hurry(job, because: "the daemon is stopping")
      markStarted(job)
      perform(job)
    }
  }

  private var oldestImageOfAFlood: Job? { jobs.first { $0.hasImage && $0.connection.unfinishedCommands > 1 } }

  private func hurry(_ job: Job, because reason: String) {
    guard job.hasImage else { return }
    job.incoming?.dropPendingImages(because: "it was left out, because \(reason)")
    job.priority = max(job.priority, .sticky)
    job.state = .waiting
    hasChanged = true
  }

  private func markStarted(_ job: Job) {
    starts += 1
    job.state = .started(starts)
  }

  private func startIfFree(_ job: Job, hasRoom: () -> Bool, start: (Job) -> Void) {
    guard job.state == .waiting, job.awaited.allSatisfy({ $0.state == .done }) else { return }
    if let lane = job.lane, jobs.contains(where: { $0.state != .waiting && $0.lane == lane }) { return }
    guard isSendersTurn(for: job), !job.hasLongReply || hasRoom() else { return }
    markStarted(job)
    start(job)
  }

  private func isSendersTurn(for job: Job) -> Bool {
    guard job.connection.unfinishedCommands > 1 else { return true }
    let ahead = jobs.lazy.prefix { $0 !== job }.filter { $0.connection === job.connection }
    if job.priority == .ordinary || !ahead.contains(where: \.hasImage) { return ahead.isEmpty }
    return ahead.allSatisfy { $0.priority < job.priority || ($0.hasImage && $0.state == .waiting && !job.hasImage) }
  }

  private func updateReading(of connection: Connection) {
    let mayReadOn = !isFull && jobs.contains { $0.connection === connection && $0.hasImage }
    connection.isBusy = connection.unfinishedCommands > 0 && !mayReadOn
  }
}

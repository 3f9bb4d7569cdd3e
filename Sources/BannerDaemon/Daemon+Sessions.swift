import Glibc

/// Letting a user's session attach its window system.
extension Daemon {
  func attach(_ offer: SessionOffer, for job: Job) {
    guard let socket = job.socket, let user = job.connection.user else {
      return answer(job) { _ in throw Problem("attach: no socket came with the line; use kiosk-notify session") }
    }
    job.socket = nil
    sessionWorker.run { [helper, users = engine.theme.config.users] in
      Result { try Self.requireMayAttach(user, listed: users, helper: helper) }
    } then: { [self] permission in
      do {
        try permission.get()
        try backends.attach(ServerSocket(socket, offer: offer), for: job.connection) { [self] failure in
          answer(job) { _ in if let failure { throw failure } else { .done } }
        }
      } catch {
        answer(job) { _ in throw error }
      }
    }
  }

  /// Whoever attaches sees every banner and can press its buttons, so being a sender is not enough.
  private static func requireMayAttach(_ user: uid_t, listed: [String], helper: LeaseHelper) throws {
    if user == 0 || user == geteuid() { return }
    let name = Account(user).name
    guard listed.contains(name) || listed.contains(String(user)) || helper.isDisplayHeld(by: user) else {
      throw Problem(
        "\(name) may not attach a session; add that name to users under [display] in the config, and reload")
    }
  }
}

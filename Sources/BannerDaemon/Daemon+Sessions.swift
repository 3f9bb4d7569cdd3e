import Glibc

/// Letting a user's session attach its window system, or an app its shim.
extension Daemon {
  func attach(_ offer: SessionOffer, for job: Job) {
    guard let socket = job.socket, let user = job.connection.user else {
      return answer(job) { _ in throw Problem("attach: no socket came with the line; use kiosk-notify session") }
    }
    job.socket = nil
    vet(user, attaching: "a session") { [self] refusal in
      do {
        if let refusal { throw refusal }
        try backends.attach(ServerSocket(socket, offer: offer), for: job.connection) { [self] failure in
          answer(job) { _ in if let failure { throw failure } else { .done } }
        }
      } catch {
        answer(job) { _ in throw error }
      }
    }
  }

  /// Calls `finish` with why the user may not attach, if that is so. Whoever attaches sees every banner and can press
  /// its buttons, so being a sender is not enough.
  func vet(_ user: uid_t, attaching what: String, then finish: @escaping ((any Error)?) -> Void) {
    if user == 0 || user == geteuid() { return finish(nil) }
    sessionWorker.run(
      { [helper, listed = engine.theme.config.users] () -> (any Error)? in
        let name = Account(user).name
        if listed.contains(name) || listed.contains(String(user)) || helper.isDisplayHeld(by: user) { return nil }
        return Problem(
          "\(name) may not attach \(what); add that name to users under [display] in the config, and reload")
      }, then: finish)
  }
}

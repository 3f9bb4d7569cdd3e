import BannerDaemon
import Glibc

/// The kiosk's app, as the last words of our command line.
struct App {
  let program: String
  private let wordCount: Int

  init(_ words: [String]) throws {
    guard let program = words.first, CommandLine.arguments.suffix(words.count) == words[...] else {
      throw UsageError("put -- before the app")
    }
    self.program = program
    wordCount = words.count
  }

  /// The file that `become` will run.
  var path: String? {
    guard !program.contains("/") else { return program }
    let folders = (String(environment: "PATH") ?? "/bin:/usr/bin").split(separator: ":")
    return folders.map { "\($0)/\(program)" }.first { Files.status($0)?.kind == S_IFREG && access($0, X_OK) == 0 }
  }

  /// Replaces this process, so that the app keeps its pid, its signals and its exit status.
  func become() -> Never {
    // The app gets the very bytes that we were given.
    let arguments = CommandLine.unsafeArgv + (Int(CommandLine.argc) - wordCount)
    if let name = arguments.pointee { execvp(name, arguments) }
    let error = SystemError(program.printable)
    warn("\(error)")
    exit(error.code == ENOENT ? 127 : 126)
  }
}

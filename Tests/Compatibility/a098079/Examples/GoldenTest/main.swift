// Checks that a banner still looks as it did, in the current directory. Run it with --record first.
import Glibc
import KioskBanner

let script: String = """
  {"title":"Order 42 is ready","style":"success"}
  {"cmd":"wait","time":"500ms"}
  {"cmd":"snapshot","file":"order.png"}
  """
let result: Replay.Transcript = try Replay(width: 800, height: 480)
  .run(script, snapshots: CommandLine.arguments.contains("--record") ? .record : .check)
for failure in result.failures { print(failure) }
exit(result.failures.isEmpty ? 0 : 1)

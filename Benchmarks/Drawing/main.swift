// The benchmarks that run inside one process. It prints their medians, in microseconds, as one JSON object.
import Glibc
import KioskBanner

if CommandLine.arguments.count > 1 {
  print(timeFirstBanner(isOurs: CommandLine.arguments[1] == "ours"))
} else {
  print(try [blending(), typesetting(), sliding(), growth()].reduce(JSON.object([])) { $0.adding($1) }.line)
}

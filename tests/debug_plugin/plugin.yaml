# Algorithms that start at once, record what they are asked, and misbehave on demand.
# The fixture `debug_plugin` adds the sklearn family's environment.yml, so that none is built for it.
name: debug
contract: 1
algorithms:
  - &learner
    id: debug/centroid
    role: learner
    outcomes: [class, survival, regression]
    description: Nearest centroid.
    parameters:
      sharpness: {type: number, default: 1.0}
      tag: {type: integer, default: 0, description: Changes nothing but the fit's key.}
      seconds: {type: number, default: 0.0}
      spy: {type: string, default: "", description: A file to record requests in.}
      fail_above: {type: number, default: 1.0e+9, description: Raise if the sharpness is greater.}
      fail_with_seed: {type: integer, default: 0}
    grid: {sharpness: [0.1, 10.0, 100.0]}
  - {<<: *learner, id: debug/other}
  - {<<: *learner, id: debug/constant, implementation: constant, grid: {}}
  - &ranker
    id: debug/difference
    role: ranker
    outcomes: [class, survival, regression]
    description: The range of the class means.
    parameters:
      spy: {type: string, default: ""}
      tag: {type: integer, default: 0}
  - {<<: *ranker, id: debug/greedy, greedy: true, implementation: greedy}
  - {<<: *ranker, id: debug/ties, implementation: ties}
  - {<<: *ranker, id: debug/sparse, only_scored: true, implementation: sparse}
  - {<<: *ranker, id: fault/repeats, implementation: repeats}
  - &fault {id: fault/raise, implementation: raise, role: learner, outcomes: [class], description: Misbehaves.}
  - {<<: *fault, id: fault/hang, implementation: hang}
  - {<<: *fault, id: fault/segfault, implementation: segfault}
  - {<<: *fault, id: fault/exit, implementation: exit}
  - {<<: *fault, id: fault/memory, implementation: memory}
  - {<<: *fault, id: fault/threads, implementation: threads}
  - {<<: *fault, id: fault/children, implementation: children}
  - {<<: *fault, id: fault/flood, implementation: flood}
  - {<<: *fault, id: fault/garbage, implementation: garbage}
  - {<<: *fault, id: fault/flood_replies, implementation: flood_replies}
  - {<<: *fault, id: fault/nan, implementation: nan}
  - {<<: *fault, id: fault/rows, implementation: rows}
  - {<<: *fault, id: fault/sums, implementation: sums}
  - {<<: *fault, id: fault/link, implementation: link}
  - {<<: *fault, id: fault/pipe, implementation: pipe}
  - {<<: *fault, id: fault/peek, implementation: peek}
  - <<: *fault
    id: probe/confinement
    implementation: confinement
    parameters: {file: {type: string, default: ""}, port: {type: integer, default: 0}}

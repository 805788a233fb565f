"""The twin: the console's exact forward pass, with gradients through the instructions that it executed.

It is automatic differentiation with secants in place of derivatives, since bytes move in whole steps. A
*traced run* carries a tangent beside each byte and records a tape, and a pass over the tape gives a
Jacobian-vector product (jvp) or a vector-Jacobian product (vjp). For those words, see Griewank and Walther
(2008), "Evaluating Derivatives". Read in this order:

1. `tangents`, `lists`: the secant rule, the few words that are the twin's own, and how a tangent is kept.
2. `instructions`, `merging`, `reconvergence` with `arms`, `controls`, `picture`: tangents through one
   instruction, a crowded byte, a branch, the controllers and the TIA. `kernel` calls them, and `masks` speeds
   them up.
3. `tracer`, `run`, `checkpoints`: seeding a traced run, playing it, and keeping it for another output.
4. `tape`, `adjoints`: the jvp and the vjp, from the seeds to the nodes and from the nodes to an output.
5. `points`, `traced`, `derivatives`, `module`: all of it for a task, in numpy and as `wb.Twin`.

The rule "exact" needs none of the first four: see `exact` and `readings`. `cost` prices the rules.

In kernels, `m` is the machine and `t` the traced run's `WORKSPACE`.
"""

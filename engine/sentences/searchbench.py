"""SearchBench's sentences."""

from engine.sentences.template import Sentences


class Trying(Sentences):
    START = "The model must solve this {task} instance in one answer: {caption}."
    ANSWERED = "The model answered in words, with a list of {elements:#element}."
    WROTE = "{edited:?You}{edited:!The model} wrote {what}, in {lines:#line}."
    FAILED = "The program failed: {failure}. {error}{line:? (line {line})}."
    RAN = (
        "The program ran, and gave a list of {elements:#element} of the right type. The tests "
        "cannot tell whether it is right."
    )
    NONE_PASSED = "none of {tries:#try/tries} passed stage one"
    FAILURE = "{failure}. {reason}"
    INCORRECT = "Feasible, but not correct. {reason}"
    OPTIMAL = "Correct and optimal, at a cost of {cost:number}."
    CORRECT = (
        "Correct, at a cost of {cost:number}; the optimum is "
        "{known:?{best:number}}{known:!too expensive to compute}."
    )
    PUBLISHED = " The published cost is {cost:number}."

    HEAP_START = (
        "Each step shows what the model's own program did with its heap (its priority queue)."
    )
    HEAP = (
        "In the sandbox the program made {pushes:#push/pushes} and {pops:#pop}{stopped:? "
        "before {stopped}}."
    )
    NO_HEAP = " Only a search that uses heapq or PriorityQueue can be followed."
    IN_PART = " The first {events:,} are recorded."
    POPS = "It pops {node:node}, whose priority is {value:number}."
    POPPED_BEFORE = " It has expanded this state before, as node {id}."
    PUSHES = "It pushes {count:#successor} of {node:node}."
    BREAKS = " {node:node} breaks a rule: {rule}."
    ENDS_HERE = "The recording ends here. After {pops:#more pop}: {said}"

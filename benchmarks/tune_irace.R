# Tune with the irace package at its defaults, with the runs done by the process that started this.
#
# Rscript tune_irace.R PARAMETERS INSTANCES RUNS SECONDS TIMEOUT SEED
# Each request is a line "instance seed bound name=value ...", and a line "go" ends a batch. Each
# answer is a line "cost time". The last line printed is "best name=value ...".

suppressMessages(library(irace))
given <- commandArgs(trailingOnly = TRUE)
numbers <- as.numeric(given[2:6])
answers <- file("stdin", "r")

spell <- function(configuration) {
  values <- as.list(configuration)
  values <- values[!is.na(values) & !startsWith(names(values), ".")]
  paste0(names(values), "=", vapply(values, as.character, ""), collapse = " ")
}

ask <- function(experiments, ...) {
  for (one in experiments) {
    bound <- if (is.null(one$bound) || is.na(one$bound)) 0 else one$bound
    cat(one$instance, one$seed, bound, spell(one$configuration), "\n")
  }
  cat("go\n")
  flush(stdout())
  lapply(strsplit(readLines(answers, length(experiments)), " "), function(answer) {
    list(cost = as.numeric(answer[1]), time = as.numeric(answer[2]))
  })
}

scenario <- list(
  parameters = readParameters(given[1]), instances = seq_len(numbers[1]) - 1,
  targetRunner = function(...) NULL, targetRunnerParallel = ask, logFile = "", quiet = TRUE,
  seed = numbers[5] + 1
)
if (numbers[3] > 0) {
  scenario <- c(scenario, maxTime = numbers[3], capping = TRUE, boundMax = numbers[4], boundPar = 10,
                boundDigits = 3, minMeasurableTime = numbers[4] / 1e4)
} else {
  # Its manual advises the t-test where the mean matters, as it does for times.
  scenario <- c(scenario, maxExperiments = numbers[2], testType = if (numbers[4] > 0) "t-test" else "F-test")
}
best <- irace(scenario)[1, ]
cat("best", spell(best), "\n")

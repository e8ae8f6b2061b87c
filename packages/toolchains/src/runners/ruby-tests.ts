import type { Runner } from "./runner.js"

/** Ruby loads this before anything else. Once minitest or RSpec has defined its reporter, this writes TAP beside it. */
const hook = String.raw`module TheseusReport
  # A run that a test starts, in this process or another, is that test's business.
  def self.start(reporter)
    return if @reporter || ENV["THESEUS_REPORTED"]
    @reporter, @count, ENV["THESEUS_REPORTED"] = reporter, 0, "1"
    @file = File.open(File.join(__dir__, "ruby-#{Random.new.rand(2**60)}.tap"), "a")
    @file.sync = true
    say(reporter, "TAP version 14")
  end

  def self.say(reporter, line)
    @file.write(line + "\n") if reporter.equal?(@reporter)
  end

  def self.result(reporter, name, outcome)
    return unless reporter.equal?(@reporter)
    name = name.scrub.gsub(/[\\#]/) { |mark| "\\" + mark }.gsub(/\s/, " ")
    say(reporter, "#{outcome == :failed ? "not ok" : "ok"} #{@count += 1} - #{name}#{" # SKIP" if outcome == :pending}")
  end

  def self.finish(reporter, whole)
    say(reporter, whole ? "1..#{@count}" : "Bail out!")
  end

  module Minitest
    def start(*); TheseusReport.start(self); super; end
    def report(*); TheseusReport.finish(self, true); super; end

    def record(test)
      # A spec's name starts with its place in the file.
      name = "#{test.klass} > #{test.name.sub(/\Atest_\d{4}_/, "")}"
      TheseusReport.result(self, name, test.skipped? ? :pending : test.passed? ? :passed : :failed)
      super
    end
  end

  module RSpec
    def start(*); TheseusReport.start(self); super; end
    def finish(*); TheseusReport.finish(self, $!.nil? && !::RSpec.world.non_example_failure); super; end

    def example_finished(example)
      TheseusReport.result(self, example.full_description, example.execution_result.status)
      super
    end
  end

  listeners = { "Minitest::CompositeReporter" => Minitest, "RSpec::Core::Reporter" => RSpec }
  name_of = Module.instance_method(:name)
  TracePoint.trace(:end) do |point|
    listener = listeners[name_of.bind(point.self).call]
    point.self.prepend(listener) if listener
  end
end
`

/** minitest and RSpec. */
export const rubyTests: Runner = {
  hooks: { "theseus_report.rb": hook },
  environment: ({ RUBYOPT = "", RUBYLIB = "" }, { folder, has }) => {
    if (!has(/\.rb$/)) return {}
    // RUBYOPT cannot hold a path with a space in it, and tests often give a child a RUBYLIB of their own.
    return /\s/.test(folder)
      ? { RUBYOPT: `${RUBYOPT} -rtheseus_report`.trim(), RUBYLIB: `${folder}:${RUBYLIB}`.replace(/:$/, "") }
      : { RUBYOPT: `${RUBYOPT} -r${folder}/theseus_report.rb`.trim() }
  },
}

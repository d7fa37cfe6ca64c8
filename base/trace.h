// What one rank spent its time on, as events in the Trace Event format, which Perfetto opens.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/stopwatch.h"

namespace halognn {

// It records nothing until it is started. Waits count only within a stage or a step, since the
// setup has thousands.
class Trace {
 public:
  enum class Kind { stage, step, wait };

  // An event that lasts until this goes.
  class Span {
   public:
    Span(Trace& trace, Kind kind, std::string_view name)
        : trace_(trace), event_(trace.begin(kind, name)) {}
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
      if (event_ < 0) return;
      trace_.events_[event_].end = trace_.clock_.seconds();
      --trace_.open_spans_;
    }

   private:
    Trace& trace_;
    Count event_;
  };

  // Times count from now. Events beyond so many are left out.
  void start(Count most_events) {
    most_events_ = most_events;
    clock_ = {};
  }
  [[nodiscard]] bool is_full() const { return std::ssize(events_) >= most_events_; }

  // Stops, and gives the events as JSON objects with commas between them. No span may be open.
  std::string finish(Count rank, const std::string& rank_name);

 private:
  struct Event {
    Kind kind;
    Count name;
    double begin;
    double end;
  };

  Count begin(Kind kind, std::string_view name);

  Stopwatch clock_;
  Count most_events_ = 0;
  Count open_spans_ = 0;
  std::map<std::string, Count, std::less<>> names_;
  std::vector<Event> events_;
};

}  // namespace halognn

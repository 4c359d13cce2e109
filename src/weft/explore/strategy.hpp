/// @file
/// How a seed makes up a schedule: when it preempts, and whom it runs. No one way finds every bug,
/// so each seed draws its own.
#pragma once

#include <algorithm>
#include <bit>
#include <bitset>
#include <span>

#include <weft/explore/plan.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::explore {

class Strategy {
 public:
  constexpr Strategy() = default;
  /// If decisions are given as well, half of all seeds preempt only where those did. The last few
  /// are the likeliest to have caused a failure.
  explicit Strategy(const Ledger& ledger) : state_(scramble(ledger.plan.seed)) {
    const Plan& plan = ledger.plan;
    const auto latest = std::min(plan.decisions, 2UL << draw(std::bit_width(plan.decisions) + 1));
    if (plan.seed % 2 == 0) targets_ = std::span(ledger.given).first(plan.decisions).last(latest);
    const std::uint64_t span = std::max<std::uint64_t>(plan.span, 1);
    trigger_ = targets_.empty() ? static_cast<Trigger>(draw(3)) : Trigger::sites;
    by_rank_ = draw(3) != 0;
    eager_ = by_rank_ && plan.most == UINT64_MAX && draw(2) == 0;
    skips_local_ = draw(3) != 0;
    clock_first_ = draw(3) == 0;
    rarity_ = 1ULL << draw(trigger_ == Trigger::chance ? std::bit_width(span) : 3);
    site_rarity_ = targets_.empty() ? 2ULL << draw(5) : 2;
    for (std::uint64_t n = draw(steps_.size()) + 1; n-- > 0;) steps_[n] = draw(span) + 1;
  }

  /// Whether the running thread should lose the processor at this step.
  bool strikes(std::uint64_t step, std::uint64_t site, bool is_local) {
    if (trigger_ == Trigger::steps) return std::ranges::find(steps_, step) != steps_.end();
    if (!targets_.empty() && std::ranges::count(targets_, site, &Decision::site) == 0) return false;
    if (is_local && skips_local_) return false;
    if (trigger_ == Trigger::sites && !is_chosen(site)) return false;
    return (draw() & (rarity_ - 1)) == 0;
  }

  /// Whether a thread that wakes takes the processor at once from one of lower rank.
  [[nodiscard]] bool is_eager() const { return eager_; }

  // The highest bid runs. Threads that keep their ranks can starve one for a long time, which
  // choosing afresh each time almost never does.
  std::int64_t new_rank() { return static_cast<std::int64_t>(draw() >> 1); }
  /// A clock that outranks every thread brings all short sleeps to an end together.
  std::int64_t new_clock_rank() { return clock_first_ ? INT64_MAX : new_rank(); }
  std::int64_t lowest_rank() { return --floor_; }
  std::int64_t bid(std::int64_t rank) { return by_rank_ ? rank : new_rank(); }

  std::uint64_t draw(std::uint64_t below) { return draw() % below; }

 private:
  enum class Trigger {
    steps,   // up to four, drawn beforehand. With ranks this is PCT, for bugs with few preemptions
    chance,  // any step, at a rate between every one and once in the run
    sites,   // a few places in the code, so that many like threads all stop at the same line
  };
  std::uint64_t draw() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  // Drawn when the site is first met, so that the search does not depend on where the code lies.
  bool is_chosen(std::uint64_t site) {
    site %= site_count;
    if (!met_[site]) met_[site] = true, chosen_[site] = draw(site_rarity_) == 0;
    return chosen_[site];
  }

  std::uint64_t state_ = 0, rarity_ = 1, site_rarity_ = 1;
  std::array<std::uint64_t, 4> steps_{};
  std::bitset<site_count> met_, chosen_;
  std::span<const Decision> targets_;
  std::int64_t floor_ = 0;
  Trigger trigger_ = Trigger::steps;
  bool by_rank_ = false, eager_ = false, skips_local_ = false, clock_first_ = false;
};

}  // namespace weft::explore
#pragma GCC visibility pop

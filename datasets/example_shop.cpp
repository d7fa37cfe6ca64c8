// Customers move in circles of friends, which no table shows. A circle shares a mood, a level of
// wealth and some favourite products. A customer's own columns only hint at those, so a model that
// reads the edges does better than one that does not.
#include "datasets/example_shop.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/random.h"

namespace halognn {
namespace {

constexpr Count shop_customers = 2000;
constexpr Count later_shop_customers = 2400;
constexpr Count shop_circles = 100;
constexpr Count shop_products = 300;
constexpr Count shop_orders = 20'000;

// Each row has its own stream, so that the later tables start with the rows of the earlier ones.
enum class ShopDraw { mood, wealth, quality, favourite, customer, friends, product, order };

Random draws_for(ShopDraw what, Count row) { return Random(derive_key(0, what, row)); }

double trait_of(ShopDraw what, Count customer) {
  return draws_for(what, customer % shop_circles).normal();
}

Count rounded_within(double value, double lowest, double highest) {
  return std::lround(std::clamp(value, lowest, highest));
}

std::string customer_table(Count customers) {
  constexpr std::array regions{"north", "east", "south", "west"};
  constexpr std::array plans{"basic", "plus", "pro"};
  std::string text = "id,age,region,plan,visits,spend,left\n";
  for (Count customer = 0; customer < customers; ++customer) {
    Random random = draws_for(ShopDraw::customer, customer);
    const double mood = trait_of(ShopDraw::mood, customer);
    const double wealth = trait_of(ShopDraw::wealth, customer);
    const Count age = rounded_within(45 + 12 * random.normal(), 18, 90);
    const char* region = regions.at(random.below(regions.size()));
    const char* plan = plans.at(rounded_within(1 + 0.6 * wealth + 0.8 * random.normal(), 0, 2));
    const Count visits = rounded_within(14 + 3 * mood + 4 * random.normal(), 0, 99);
    const double spend = 400 * std::exp(0.3 * wealth + 0.05 * random.normal());
    const char* left = mood + 0.2 * random.normal() < -0.5 ? "yes" : "no";
    const bool knows_spend = random.uniform() < 0.8;
    const bool knows_left = random.uniform() < 0.8;
    text += fmt::format("c{},{},{},{},{},{},{}\n", customer + 1, age, region, plan, visits,
                        knows_spend ? fmt::format("{:.2f}", spend) : "", knows_left ? left : "");
  }
  return text;
}

// Each customer befriends a few who came earlier, mostly within the circle.
std::string friend_table(Count customers) {
  std::string text = "source,target\n";
  for (Count customer = shop_circles; customer < customers; ++customer) {
    Random random = draws_for(ShopDraw::friends, customer);
    std::set<Count> others;
    for (int tries = 0; tries < 5; ++tries) {
      const Count other =
          random.uniform() < 0.9
              ? customer - shop_circles * (1 + random.below(customer / shop_circles))
              : random.below(customer);
      if (others.insert(other).second) text += fmt::format("c{},c{}\n", customer + 1, other + 1);
    }
  }
  return text;
}

std::string product_table() {
  constexpr std::array categories{"books", "games", "garden", "kitchen", "music", "sport"};
  std::string text = "id,category,price,warranty\n";
  for (Count product = 0; product < shop_products; ++product) {
    Random random = draws_for(ShopDraw::product, product);
    const double quality = draws_for(ShopDraw::quality, product).normal();
    const double price = 30 * std::exp(0.2 * quality + 0.4 * random.normal());
    const Count warranty = 6 * rounded_within(3 + quality + 0.3 * random.normal(), 0, 6);
    text += fmt::format("p{},{},{:.2f},{}\n", product + 1,
                        categories.at(product % categories.size()), price, warranty);
  }
  return text;
}

std::string order_table() {
  constexpr Count favourites = 15;
  constexpr Count days_a_month = 28;
  std::string text = "id,customer,product,date,quantity,stars,returned\n";
  for (Count order = 0; order < shop_orders; ++order) {
    Random random = draws_for(ShopDraw::order, order);
    const Count customer = random.below(shop_customers);
    const Count favourite = customer % shop_circles * favourites + random.below(favourites);
    const Count product = random.uniform() < 0.8
                              ? draws_for(ShopDraw::favourite, favourite).below(shop_products)
                              : random.below(shop_products);
    const double liking = 0.8 * draws_for(ShopDraw::quality, product).normal() +
                          0.5 * trait_of(ShopDraw::mood, customer) + 0.4 * random.normal();
    const Count day = order * 12 * days_a_month / shop_orders;
    text +=
        fmt::format("o{},c{},p{},2024-{:02}-{:02},{},{},{}\n", order + 1, customer + 1, product + 1,
                    1 + day / days_a_month, 1 + day % days_a_month, 1 + random.below(3),
                    rounded_within(3.3 + liking, 1, 5), liking < -1 ? "yes" : "no");
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> example_shop() {
  return {{"customers.csv", customer_table(shop_customers)},
          {"friends.csv", friend_table(shop_customers)},
          {"products.csv", product_table()},
          {"orders.csv", order_table()},
          {"later-customers.csv", customer_table(later_shop_customers)},
          {"later-friends.csv", friend_table(later_shop_customers)}};
}

}  // namespace halognn

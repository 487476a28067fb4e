local util = require("util")

local people = { { name = "Ada", age = 36 }, { name = "Bo", age = 7 } }
local numbers = { 3, 0, 4, 1, 5 }
util.push(people, { name = "Cy", age = 50 })
util.push(numbers, 9)

local names = util.map(people, function(person) return person.name end)
local squares = util.map(numbers, function(n) return n * n end)
print(table.concat(names, " "), table.concat(squares, " "))

local adults = util.filter(people, function(person) return person.age > 17 end)
local odd = util.filter(numbers, function(n) return n % 2 == 1 end)
print(#adults, adults[1].name, odd[2] + 1)

print(util.reduce(numbers, function(sum, n) return sum + n end, 0))
print(util.reduce(people, function(text, person) return text .. person.name end, ""))

local child = util.find(people, function(person) return person.age < 10 end)
local zero = util.find(numbers, function(n) return n < 1 end)
if child and zero then print(child.name, zero) end
print(util.index_of(squares, 16), util.index_of(names, "C" .. "y"))

local ages, labels = {}, {}
for _, person in ipairs(people) do
  ages[person.name] = person.age
  labels[person.age] = person.name
end
print(util.copy(ages)[names[1]] + 1, util.copy(labels)[7] .. "!")
print(util.reverse(names)[1], util.reverse(numbers)[1])

local by_parity = util.group_by(numbers, function(n) return n % 2 end)
local by_name = util.group_by(people, function(person) return person.name end)
print(#by_parity[0], by_name[names[1]][1].age)
print(util.default(zero, 5), util.default(child, people[1]).age)
print(util.describe(numbers), util.describe(names), util.describe(1.5))
local tag = util.label("a", nil)
tag.size = 1
print(tag.title, tag.size, util.label("b", "c").title)

-- Chess without checks, castling or promotion, played by alpha-beta search.
local Board = require("board")
local players = require("players")

local SIZE = tonumber(arg[1]) or 20
local START = "RNBQKBNR" .. ("P"):rep(8) .. ("."):rep(32) .. ("p"):rep(8) .. "rnbqkbnr"

local board = Board.new(START)
local team = { players.Plain:new(3), players.Eager:new(4), players.Roving:new(2) }
for turn = 1, SIZE do
  local player = team[turn % #team + 1]
  local score, move = player:choose(board)
  board:play(move)
  print(string.format("%s-%s %d after %d", move.from, move.to, score, player.visited))
end

package agent_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kidglove/kidglove/agent"
	"github.com/kidglove/kidglove/tool"
)

var ledgers = folder{
	"sales.csv": "id,date,region,\"it's \"\"x\"\"\",amount\n" +
		"A1,2026-01-05,North,p,100\nA2,2026-02-07,South,p,250.5\nA3,2026-02-20,North,q,n/a\n" +
		"A4,2026-03-01,O'Hare,q,300\nA5,2026-03-09,North,q,200\nA6,2026-03-10,,q,40\n",
	"paid.csv":    "ref,paid\nA1,60\nA1,40\nA2,250\nA4,300\n,5\nB9,7\n",
	"销售.csv":      gbk("地区,数量,单价\r\n华东,2,6000\r\n华南,1,300\r\n华东,3,100\r\n"),
	"m/jan.csv":   "who,hours\nAnn,1\n",
	"m/feb.csv":   "hours,who\n2,Ann\n4,Bo\n",
	"m2/dup.csv":  "部门,楼层\n研发部,1\n研发部,2\n",
	"费用.csv":      "单号,部门,报销人,已付,金额\nB1,研发部,王芳,是,50\nB2,市场部,李强,否,40\nB3,市场部,李强,是,30\nB4,研发部,赵敏,否,5\n",
	"orders.csv":  "order,sku,units\nO1,7,1\nO2,8,4\nO3,8,5\nO4,9,6\nO5,6,1\n",
	"items.csv":   "sku,product,shelf,price\n7,Desk,Big item,100\n8,Lamp,Gadget,20\n9,Pen,Gadget,1\n",
	"parcels.csv": "id,weight (kg),cost\nP1,6,40\nP2,9,20\nP3,5,10\n",
	"time.csv":    "billable,hours\nY,1\nN,2\nY,3\n",
	"工单.csv":      "状态,处理时长(小时)\n处理中,1\n已完成,2\n已完成,4\n",
	"notes.txt":   "Prices rose.\n",
}

func querying(pairs ...string) *fields {
	return replying(append([]string{"action", `"query"`}, pairs...)...)
}

func totalling(pairs ...string) *fields {
	return querying(append([]string{"calculate", `["sum"]`, "per", `["overall"]`}, pairs...)...)
}

func listing(pairs ...string) *fields {
	return querying(append([]string{"calculate", `["list"]`, "order", `"unsorted"`}, pairs...)...)
}

// firstCells returns the first cell of each row of the table in an answer.
func firstCells(answer string) string {
	_, rows, _ := strings.Cut(answer, "---|\n")
	var cells []string
	for row := range strings.Lines(rows) {
		if strings.HasPrefix(row, "| ") {
			cells = append(cells, strings.TrimSpace(strings.Split(row, "|")[1]))
		}
	}
	return strings.Join(cells, " ")
}

func TestAGuidedQueryAnswersAndSaysWhatItComputed(t *testing.T) {
	for _, c := range []struct {
		request     string
		model       *fields
		cells, says string
	}{
		{"Add up sales.csv", totalling(), "890.5", "n/a"},
		{"Add up O'Hare in sales.csv", totalling(), "300", "the 1 of 6 rows where region = O'Hare; Total amount"},
		{"Add up sales.csv without north", totalling("keep", `"all except North"`), "590.5", "region ≠ North"},
		{"Add up sales.csv for March 2026", totalling(), "540", "date = 2026-03"},
		{"sales.csv 一月到二月一共多少", totalling(), "350.5", "≥ 01 且 月份（date） ≤ 02"},
		{"Add up sales.csv before 2026-02-07", totalling("when", `"before"`), "100", "date < 2026-02-07"},
		{"The mean for North in sales.csv", querying("calculate", `["average"]`, "per", `["overall"]`), "150", "Average"},
		{"Rows of sales.csv over 200", listing(), "A2 A4", "amount > 200"},
		{"Rows of sales.csv with no more than 100", listing(), "A1 A6", "amount ≤ 100"},
		{"Rows of sales.csv between 100 and 200", listing(), "A1 A5", "amount ≥ 100 and amount ≤ 200"},
		{"销售.csv 里单价五千以上的", listing("number", `"单价 ≥ 5000"`), "华东", "3 行中满足 单价 ≥ 5000 的 1 行"},
		{"销售.csv 的总销售额", totalling("of", `["数量 × 单价"]`), "12600", "数量 × 单价合计"},
		{"The two smallest of sales.csv", querying("calculate", `["list"]`, "number", `"how many of the top or bottom ones to show"`), "A6 A1", "smallest first"},
		{"销售.csv 里华东一共多少", totalling("of", `["数量"]`), "5", "地区 = 华东 的 2 行，求数量合计。"},
		{"The top two of sales.csv", querying("calculate", `["list"]`), "A4 A2", "the first 2"},
		{
			"Which region sold most in sales.csv?",
			querying("calculate", `["sum"]`, "per", `["region"]`, "order", `"only the largest"`), "North O'Hare", "ties",
		},
		{
			"Regions of sales.csv that total under 260",
			querying("calculate", `["sum"]`, "per", `["region"]`, "number", `"Total amount < 260"`), " South", "only where",
		},
		{
			"Count sales.csv by month",
			querying("calculate", `["count"]`, "per", `["month of date"]`, "order", `"unsorted"`),
			"2026-01 2026-02 2026-03", "| 2026-03 | 3 |",
		},
		{
			"Count sales.csv by kind", querying("calculate", `["count"]`, "per", `["it's \"x\""]`), "p q", "| q | 4 |",
		},
		{"Which rows of sales.csv are not in paid.csv?", listing(), "A3 A5 A6", "id / ref is not in paid.csv"},
		{
			"Reconcile sales.csv with paid.csv", querying("comparison", `"differences"`),
			" A2 A3 A5 A6 B9", "| A2 | 250.5 | 250 | 0.5 |",
		},
		{
			"Reconcile sales.csv with paid.csv for gaps over 50",
			querying("comparison", `"differences"`, "number", `"Difference > 50"`), "A5", "Difference > 50",
		},
		{"Add up the hours in the folder m", totalling("comparison", `"together"`), "7", "all 3 rows"},
		{"Add up sales.csv for Q1 2026", totalling(), "890.5", "date ≥ 2026-01 and date ≤ 2026-03"},
		{"Average sales.csv for North, to 1 decimal place", totalling(), "150", "Average"},

		// The request's words decide, whatever the model says.
		{"How many orders has orders.csv?", replying("action", `"answer"`), "5", "Count"},
		{"How many units are in orders.csv?", listing(), "17", "Total units"},
		{"How many skus are in orders.csv?", listing(), "4", "Different values of sku"},
		{"费用.csv 里每个部门的笔数和总金额", listing(), "市场部 研发部", "| 市场部 | 2 | 70 |"},
		{"费用.csv 里单笔金额最大的 2 笔", totalling(), "B1 B2", "前 2 名"},
		{"费用表里谁花的最多？", totalling(), "李强", "| 李强 | 70 |"},
		{"费用.csv 里市场一共花了多少", totalling(), "70", "部门 = 市场部"},
		{"费用.csv 里已付的一共多少", totalling("value", `"是"`), "80", "已付 = 是"},
		{"Which rows does paid.csv have that are missing from sales.csv?", listing("key", `"ref / id"`), " B9", "is not in sales.csv"},

		{"Merge m/jan.csv and m/feb.csv", replying("action", `"export"`), "Ann Ann Bo", "all 3 rows"},

		{"工单.csv 的处理时长合计", totalling(), "7", "全部 3 行"},
		{"What did we pay in parcels.csv?", totalling(), "70", "Total cost"},
		{"Rows of parcels.csv heavier than 5 kg", listing(), "P1 P2", "weight (kg) > 5"},
		{"Rows of parcels.csv of 9 kg or more", listing(), "P2", "weight (kg) ≥ 9"},
		{"items.csv 里 sku 和 price 都在 8 以上的", listing(), "8", "sku ≥ 8 且 price ≥ 8"},
		{"费用.csv 里每个报销人报了几次、一共多少钱，按金额从高到低排", listing(), "李强 王芳 赵敏", "| 李强 | 2 | 70 |"},

		{"费用.csv 里不算市场部一共多少钱", totalling(), "55", "部门 ≠ 市场部"},
		{"How many billable hours are in time.csv?", listing("per", `["overall"]`), "4", "billable = Y; Total hours"},
		{"The two heaviest parcels in parcels.csv", totalling(), "P2 P1", "the first 2"},
		{"The best-selling product by units, from items.csv and orders.csv", totalling(), "Lamp", "the first 1"},
		{"m 文件夹里两个月的表一共多少 hours", totalling(), "7", "全部 3 行"},

		// One table is looked up in another.
		{"Total the units of orders.csv per shelf of items.csv", totalling(), " Big item Gadget", "1 rows of orders.csv have a sku"},
		{"The top 2 products by revenue, from items.csv and orders.csv", totalling(), "Lamp Desk", "| Lamp | 180 |"},
		{"Total the units by sku, from orders.csv and items.csv", totalling(), "6 7 8 9", "| 8 | Lamp | 9 |"},
	} {
		t.Run(c.request, func(t *testing.T) {
			a, dir := guided(t, c.model, ledgers)
			outcome, err := a.Run(t.Context(), c.request)
			if err != nil || firstCells(outcome.Answer) != c.cells || !strings.Contains(outcome.Answer, c.says) {
				t.Errorf("got %v and this, want %q and %q:\n%s", err, c.cells, c.says, outcome.Answer)
			}
			if !maps.Equal(contents(t, dir), ledgers) {
				t.Error("a question changed the files")
			}
		})
	}
}

func TestAGuidedQuerySavesEveryRowAndShowsTheModelNone(t *testing.T) {
	var table strings.Builder
	table.WriteString("n,size\n")
	for n := range 3000 {
		fmt.Fprintf(&table, "r%d,%d\n", n, n)
	}
	model := listing()
	a, dir := guided(t, model, folder{"big.csv": table.String()})
	outcome, err := a.Run(t.Context(), "Save the rows of big.csv with a size of at least 500 to out.csv")
	saved := contents(t, dir)["out.csv"]
	if err != nil || strings.Count(saved, "\n") != 2501 || !strings.Contains(outcome.Answer, "of 2500 rows") {
		t.Errorf("got %v, %d lines and %s", err, strings.Count(saved, "\n"), outcome.Answer)
	}
	for _, request := range model.requests {
		if strings.Contains(request.Messages[0].Text, "r2999") {
			t.Errorf("the model was shown rows: %s", request.Messages[0].Text)
		}
	}
	_, err = a.Run(t.Context(), "Save the rows of big.csv with a size of at least 500 to out.docx")
	if !errors.Is(err, agent.ErrNotDone) || contents(t, dir)["out.docx"] != "" {
		t.Errorf("a document with a part of the rows gave %v", err)
	}
}

func TestAGuidedQueryGoesIntoADocument(t *testing.T) {
	a, _ := guided(t, totalling("content", `"Prices rose."`), ledgers)
	if _, err := a.Run(t.Context(), "From notes.txt and the total of sales.csv write report.docx"); err != nil {
		t.Fatal(err)
	}
	read, err := a.Tools.Call(t.Context(), "read_file", []byte(`{"file_path":"report.docx"}`))
	if err != nil || !strings.Contains(read.Text, "Prices rose.") || !strings.Contains(read.Text, "| 890.5 |") {
		t.Errorf("got %v and %s", err, read.Text)
	}
}

func TestAGuidedQueryReadsTheSheetThatIsMeant(t *testing.T) {
	const book = `{"file_path":"b.xlsx","content":"# Plan\n\n|a|n|\n|-|-|\n|x|1|\n\n# Actual\n\n|a|n|\n|-|-|\n|x|20|\n"}`
	for request, model := range map[string]*fields{
		"Add up the sheet actual of b.xlsx": totalling(),
		"Add up what was spent in b.xlsx":   totalling("sheet", `"b.xlsx!Actual"`),
	} {
		a, _ := guided(t, model, nil)
		if _, err := a.Tools.Call(t.Context(), "write_file", []byte(book)); err != nil {
			t.Fatal(err)
		}
		outcome, err := a.Run(t.Context(), request)
		if err != nil || firstCells(outcome.Answer) != "20" || !strings.Contains(outcome.Answer, "b.xlsx!Actual") {
			t.Errorf("%s: got %v and %s", request, err, outcome.Answer)
		}
	}
}

func TestAGuidedQueryThatWouldIgnorePartOfTheRequestIsNotDone(t *testing.T) {
	for _, c := range []struct {
		request string
		model   *fields
		reason  string
	}{
		{"Add up the west in sales.csv", totalling("west", `"condition"`), `"west", which is no value`},
		{"Add up West over 100 in sales.csv", totalling(), `"west", which is no value`},
		{"How many rows of sales.csv are overdue?", querying("calculate", `["count"]`, "are overdue", `"condition"`), "overdue"},
		{"费用.csv 里老报销人一共多少钱", totalling("老报销人", `"condition"`), "老报销人"},
		{"Add up the rows of sales.csv that are North or over 200", totalling(), `by "or"`},
		{"Add up sales.csv for each branch", totalling(), `no column for "each branch"`},
		{"Add up North in sales.csv except refunds", totalling(), `"except refunds"`},
		{"费用.csv 里上海的金额合计", totalling("上海", `"condition"`), `"上海"`},
		{"Add up North in sales.csv, in euros", totalling("euros", `"calculation"`), `cannot work "euros" into`},
		{"Reconcile sales.csv with paid.csv for exports", querying("exports", `"condition"`), "exports"},
		{"费用.csv 里销售部一共花了多少", totalling(), "销售部"},
		{"Which rows of sales.csv are above average?", listing(), "something else"},
		{"Total 费用.csv by the 楼层 of dup.csv", totalling(), "just one row"},
		{"The average age in parcels.csv", totalling(), `no column for "age"`},
		{"Rows of parcels.csv wider than 5", listing(), "how 5 is compared"},
		{"Add up last month in sales.csv", totalling(), "last month"},
		{"Add up store 17 in sales.csv", totalling("number", `"something else"`), "17"},
		{"The median of sales.csv", querying("calculate", `["other"]`), "something else"},
		{"Add up sales.csv and save it to paid.csv", totalling(), "paid.csv exists"},
		{"Add up sales.csv into sum.png", totalling(), ".png"},
		{"Which rows of sales.csv are not in m/jan.csv?", listing(), "no column with values in common"},
	} {
		t.Run(c.request, func(t *testing.T) {
			a, dir := guided(t, c.model, ledgers)
			_, err := a.Run(t.Context(), c.request)
			if !errors.Is(err, agent.ErrNotDone) || !strings.Contains(err.Error(), c.reason) {
				t.Errorf("got %v, want a word of %q", err, c.reason)
			}
			if !maps.Equal(contents(t, dir), ledgers) {
				t.Error("the files changed")
			}
		})
	}
}

func TestAGuidedQueryNamesTheWordsThatItDidNotUse(t *testing.T) {
	for request, unused := range map[string]string{
		"Please tell me the total amount for each region in sales.csv, highest first": "",
		"Add up sales.csv except North, from 2026-01 to 2026-02":                      "",
		"帮我算一下 费用.csv 里每个部门的平均金额，从高到低排":                                               "",
		"费用.csv 里只算研发部的金额合计":                                                          "",
		"My boss is waiting, so add up the takings in sales.csv":                      `"boss is waiting", "takings".`,
		"Add up sales.csv where the region is blank":                                  `"region is blank".`,
		"开会要用，费用.csv 里研发部的开销合计":                                                       "“开会要用”、“开销”。",
	} {
		t.Run(request, func(t *testing.T) {
			model := totalling()
			a, _ := guided(t, model, ledgers)
			outcome, err := a.Run(t.Context(), request)
			_, english, _ := strings.Cut(outcome.Answer, "These words were not used: ")
			_, chinese, _ := strings.Cut(outcome.Answer, "这些词没有用到：")
			named, _, _ := strings.Cut(english+chinese, "\n")
			if err != nil || named != unused {
				t.Errorf("got %v and this, want %q named:\n%s", err, unused, outcome.Answer)
			}
			last := model.requests[len(model.requests)-1]
			if asked := strings.Contains(string(last.Schema), "synonym"); asked != (unused != "") {
				t.Errorf("the last question had the schema %s", last.Schema)
			}
		})
	}
}

func TestAJobWithoutATableIsAskedTheSameWithOrWithoutQuery(t *testing.T) {
	var asked [2][]agent.Request
	for i := range asked {
		model := replying("action", `"answer"`, "answer", `"They rose."`)
		a, _ := guided(t, model, ledgers)
		if i == 1 {
			isQuery := func(t *tool.Tool) bool { return t.Name() == "query" }
			a.Tools = tool.Set{}.With(slices.DeleteFunc(a.Tools.All(), isQuery)...)
		}
		if _, err := a.Run(t.Context(), "What does notes.txt say of prices?"); err != nil {
			t.Fatal(err)
		}
		asked[i] = model.requests
	}
	if !reflect.DeepEqual(asked[0], asked[1]) || strings.Contains(asked[0][0].Messages[0].Text, "query") {
		t.Errorf("the questions differ, or speak of query: %v", asked)
	}
}

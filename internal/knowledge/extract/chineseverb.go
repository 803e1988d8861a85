package extract

import (
	"strings"
	"unicode/utf8"
)

// chineseRules match a clause after its subject and adverbs. The object stands
// between one of the words before and one of the words after, or the end.
// Predicates are as in verbRules.
var chineseRules = []struct {
	before, after []string
	predicate     string
	shape         shape
}{
	{[]string{"在"}, []string{"工作过", "上过班"}, "worked_at", employer},
	{[]string{"在", "去了", "去", "回到", "回", "到"}, []string{"工作", "上班", "任职", "就职"}, "works_at", employer},
	{[]string{"就职于", "任职于", "供职于", "入职了", "入职", "跳槽到了", "跳槽到", "跳槽去了", "换工作到了", "换工作去了"}, nil, "works_at", employer},
	{[]string{"加入了"}, nil, "works_at", name},
	{[]string{"从"}, []string{"离职", "辞职"}, "-works_at", employer},
	{[]string{"离开了"}, nil, "-works_at", employer},
	{[]string{"辞职", "离职", "退休", "失业"}, nil, "-works_at", nothing},
	{[]string{"住在", "居住在", "定居在", "生活在", "搬到了", "搬到", "搬去了", "搬回了", "搬回", "搬家到了", "搬家到", "搬来了"}, nil, "lives_in", place},
	{[]string{"在"}, []string{"定居", "居住", "生活", "住"}, "lives_in", place},
	{[]string{"在"}, []string{"上学", "读书", "读研", "读博"}, "studies_at", place},
	{[]string{"在"}, []string{"长大"}, "grew_up_in", place},
	{[]string{"出生在", "出生于"}, nil, "born_in", place},
	{[]string{"来自"}, nil, "is_from", place},
	{[]string{"毕业于"}, nil, "graduated_from", place},
	{[]string{"名叫", "叫"}, nil, "name", person},
	{[]string{""}, []string{"岁"}, "age", code},
	{[]string{"对"}, []string{"过敏"}, "allergic_to", taste},
	{[]string{"对"}, []string{"很感兴趣", "感兴趣"}, "interested_in", taste},
	{[]string{"更喜欢", "偏好", "偏爱"}, nil, "prefers", taste},
	{[]string{"喜欢上了", "爱上了", "最喜欢", "喜欢", "热爱", "喜爱", "最爱", "爱"}, nil, "likes", taste},
	{[]string{"最讨厌", "讨厌"}, nil, "dislikes", taste},
	{[]string{"是一名", "是一位", "是一个", "是个", "是", "成为了一名", "成为了", "当上了", "转行做了", "转行做"}, nil, "works_as", job},
	{[]string{"会说", "会讲"}, nil, "speaks", tongue},
	{[]string{"在学习", "在学", "开始学习", "开始学"}, nil, "is_learning", activity},
	{[]string{"养了", "养着"}, nil, "has", thing},
	{[]string{"有"}, nil, "has", indefinite},
	{[]string{"买了"}, nil, "bought", thing},
	{[]string{"参加了"}, nil, "attended", thing},
	{[]string{"改用了", "改用", "在用", "使用"}, nil, "uses", code},
}

// chinesePredicate reads a clause from its verb on, and reports whether a rule fitted.
func (r *reader) chinesePredicate(who, clause string, g group) bool {
	clause = strings.TrimRight(clause, "了啦呢啊呀哦的")
	if _, to, moved := strings.Cut(clause, "搬"); moved && strings.HasPrefix(clause, "从") {
		clause = "搬" + to
	} else if _, to, changed := strings.Cut(clause, "跳槽"); changed && strings.HasPrefix(clause, "从") {
		clause = "跳槽" + to
	}
	if r.chineseFixedForm(who, clause, g) {
		return true
	}
	for _, rule := range chineseRules {
		object, ok := cutAnyPrefix(clause, rule.before...)
		if ok && rule.after != nil {
			object, ok = cutBeforeEnding(object, rule.after)
		}
		predicate, effect := g.meaning(rule.predicate)
		if !ok || g.formerly && g.negated || !(subject{name: who, third: who != r.speaker}).mayState(predicate) {
			continue
		}
		if g.formerly && effect == Sets {
			effect = Formerly
		}
		if r.chineseObjects(Statement{who, predicate, strings.TrimSpace(object), stated, effect}, rule.shape) {
			return true
		}
	}
	return false
}

// cutBeforeEnding returns what stands before one of the verbs, which only a
// length of time may follow: "腾讯工作了三年".
func cutBeforeEnding(clause string, verbs []string) (object string, ok bool) {
	for _, verb := range verbs {
		if object, rest, found := strings.Cut(clause, verb); found && (rest == "" || len(rest) <= 15 && hasAnySuffix(rest, "年", "个月")) {
			return object, true
		}
	}
	return "", false
}

// chineseFixedForm reads the clauses that do not fit chineseRules' one pattern.
func (r *reader) chineseFixedForm(who, clause string, g group) bool {
	state := func(predicate, object string, want shape) bool {
		predicate, effect := g.meaning(predicate)
		return r.chineseObjects(Statement{who, predicate, object, stated, effect}, want)
	}
	switch clause {
	case "吃素", "是素食主义者", "是素食者":
		return state("diet", "素食", thing)
	case "结婚", "已婚":
		return !g.negated && state("marital_status", "已婚", thing)
	case "单身", "是单身":
		return state("marital_status", "单身", thing)
	}
	if food, ok := strings.CutPrefix(clause, "吃"); ok && g.negated {
		return state("eats", food, taste)
	}
	if drink, ok := strings.CutPrefix(clause, "喝"); ok && g.negated {
		return state("drinks", drink, taste)
	}
	if rest, ok := strings.CutPrefix(clause, "在"); ok {
		for _, verb := range [...]string{"担任", "当", "做"} {
			if site, role, found := strings.Cut(rest, verb); found && fitsChinese(role, job) {
				state("works_at", site, employer)
				return state("works_as", role, job)
			}
		}
	}
	if origin, ok := strings.CutPrefix(clause, "是"); ok && len(origin) == 9 && strings.HasSuffix(origin, "人") && strings.Contains(cities, origin[:6]) {
		return state("is_from", origin[:6], place)
	}
	return false
}

// chineseAttribute reads "的名字是…" or "最喜欢的颜色是…" after who.
func (r *reader) chineseAttribute(who, clause string) bool {
	noun, object, ok := strings.Cut(strings.TrimRight(clause, "了啦呢啊呀哦"), "是")
	if !ok {
		if noun, object, ok = strings.Cut(clause, "名字叫"); ok {
			noun += "名字"
		} else if noun, object, ok = strings.Cut(clause, "老家在"); ok {
			noun += "老家"
		}
	}
	noun = without(strings.TrimPrefix(noun, "的"), []string{"现在的", "现在", "目前的", "目前", "新"})
	if !ok || strings.HasSuffix(noun, "不") {
		return false
	}
	st := Statement{who, "", strings.TrimSpace(object), stated, Sets}
	if kind, favorite := cutAnyPrefix(noun, "最喜欢的", "最爱的"); favorite && kind != "" && len(kind) <= 12 {
		st.Predicate = "favorite_" + englishKind(kind)
		return r.chineseObjects(st, thing)
	}
	want := code
	switch noun {
	case "名字":
		want = person
	case "职业", "工作":
		noun, want = "职业", job
	case "老家", "专业":
		want = thing
	case "爱好":
		noun, want = "喜欢", taste
	case "生日", "邮箱", "电话", "手机号", "地址":
	default:
		return false
	}
	st.Predicate = RelationOf(noun).Name
	return r.chineseObjects(st, want)
}

// englishKind lets a favourite stated in one language replace one stated in the other.
func englishKind(kind string) string {
	for _, pair := range [...][2]string{{"颜色", "color"}, {"食物", "food"}, {"电影", "movie"}, {"书", "book"}, {"运动", "sport"}, {"饮料", "drink"}} {
		if kind == pair[0] {
			return pair[1]
		}
	}
	return kind
}

// chineseObjects states st once for each item of its object, if they are of the wanted shape.
func (r *reader) chineseObjects(st Statement, want shape) bool {
	items := []string{st.Object}
	if want != nothing && !strings.Contains(st.Object, "一起") && !strings.HasPrefix(st.Object, "和") {
		items = strings.FieldsFunc(st.Object, func(r rune) bool { return r == '、' || r == '和' })
		for _, item := range items {
			if len(item) < 6 && !strings.Contains("猫狗茶鱼肉书虾酒", item) {
				items = []string{st.Object} // 和 is part of a word
			}
		}
	}
	found := false
	for _, item := range items {
		if item = strings.TrimSpace(item); !fitsChinese(item, want) {
			continue
		}
		st.Object, found = item, true
		if want == job {
			st.Object, _ = cutAnyPrefix(item, "一名", "一位", "一个")
		}
		if st.Predicate == "works_at" && strings.Contains(cities, item) && item != "" {
			st.Predicate = "works_in" // a city is no rival of an employer
		}
		r.add(st)
		if st.Effect == Sets {
			st.Effect = Adds
		}
	}
	return found
}

const cities = "北京 上海 广州 深圳 杭州 南京 成都 重庆 武汉 西安 天津 苏州 长沙 厦门 青岛 香港 台北 台湾 中国 美国 日本 英国 东京 纽约 伦敦 新加坡 四川 广东 湖南 湖北 山东 河南 浙江 江苏 福建 东北"

// fitsChinese reports whether object is of the wanted shape.
func fitsChinese(object string, want shape) bool {
	if want == nothing {
		return object == ""
	}
	length := utf8.RuneCountInString(object)
	ascii := length == len(object)
	if length == 0 || length > 14 && !ascii || length > 40 || containsAny(object, "这", "那", "你", "他", "她", "它", "我", "是", "就", "的时候", "了", "但", "因为") {
		return false
	}
	switch want {
	case employer, place, name:
		if length < 2 || containsAny(object, "努力", "认真", "忙", "找", "加班", "一起", "梦", "过去", "外面", "附近", "楼", "房间", "酒店", "宿舍", "办公室", "咖啡", "晚上", "周末", "远程", "的") ||
			strings.HasPrefix(object, "家") || strings.HasPrefix(object, "为") || hasAnySuffix(object, "里", "中", "家", "边") && !hasAnySuffix(object, "阿里", "宜家", "台中") || object == "公司" {
			return false
		}
		return want != name || containsAny(object, "公司", "银行", "科技", "集团", "实验室", "腾讯", "阿里", "字节", "百度", "华为", "美团", "京东", "小米", "网易", "谷歌", "微软")
	case person:
		first, _ := utf8.DecodeRuneInString(object)
		return ascii || length >= 2 && length <= 3 && strings.ContainsRune(surnames+"小阿", first)
	case job:
		return length <= 10 && !strings.Contains(object, "的") &&
			hasAnySuffix(object, "师", "医生", "护士", "学生", "研究生", "程序员", "研究员", "公务员", "经理", "总监", "教授", "会计", "记者", "编辑", "警察", "司机", "科学家", "作家", "顾问", "销售")
	case tongue:
		return hasAnySuffix(object, "语", "文", "普通话") && length <= 5
	case code:
		return object[0] < utf8.RuneSelf || strings.ContainsAny(object, "0123456789") || strings.Trim(object, "一二三四五六七八九十月日号") == ""
	case indefinite:
		_, counted := cutAnyPrefix(strings.TrimLeft(object, "一两三四五"), "只", "辆", "台", "条")
		return counted || hasAnySuffix(object, "儿子", "女儿", "孩子", "哥哥", "姐姐", "弟弟", "妹妹")
	case activity:
		return !strings.HasPrefix(object, "校")
	case taste:
		return !strings.HasPrefix(object, "的") && !containsAny(object, "不", "很", "得") && object != "上" && object != "饭"
	}
	return true
}

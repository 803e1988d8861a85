package extract

import (
	"strings"
	"unicode/utf8"
)

// chinese reads one sentence, clause by clause, and reports whether what
// follows it can still be the speaker's own words. previous is as for english.
func (r *reader) chinese(text string, previous int) bool {
	if containsAny(text, "开玩笑", "开个玩笑", "骗你的", "才怪") {
		r.found = r.found[:previous]
		r.sentenceStart = previous
		return true
	}
	if containsAny(text, "翻译", "润色", "改写", "扮演", "假装", "假设", "以下", "下面这", "如下") && !containsAny(text, "名翻译", "是翻译", "做翻译") {
		return false
	}
	question := strings.HasSuffix(text, "？") || strings.HasSuffix(text, "?")
	if question && containsAny(text, "对吗", "对吧", "是吗", "是吧", "对不对") {
		return true
	}
	var who string // Chinese leaves a repeated subject out
	for text != "" {
		clause, mark, rest := cutClause(text)
		text = rest
		switch {
		case (mark == '：' || mark == ':') && Subject(clause) != r.speaker && !hasAnySuffix(clause, "记住", "注意", "备注", "更新", "更正", "消息", "一下"):
			return false
		case containsAny(clause, "如果", "要是", "假如", "假使", "万一", "的话", "梦见", "梦到", "想象", "希望", "但愿", "比如", "例如", "听说", "据说", "以为", "告诉我"),
			hasAnySuffix(clause, "说", "写道", "问") && !hasAnySuffix(clause, "小说", "来说", "实话说", "老实说", "话说", "再说", "顺便说", "请问"),
			containsAny(text, "就好了", "该多好"):
			return true
		case question && text == "", containsAny(clause, "吗", "哪", "什么", "谁", "是不是", "是否", "怎么", "多少", "可能", "也许", "或许", "大概", "好像", "还是不"):
			who = ""
		default:
			who = r.chineseClause(clause, who)
		}
	}
	return true
}

// cutClause cuts text at its first punctuation mark outside a quotation.
func cutClause(text string) (clause string, mark rune, rest string) {
	for i := 0; i < len(text); {
		if n := quotation(text, i); n > 0 {
			i += n
			continue
		}
		char, size := utf8.DecodeRuneInString(text[i:])
		if strings.ContainsRune("，。！？；：,!?;:…～~（(", char) {
			return strings.TrimSpace(text[:i]), char, text[i+size:]
		}
		i += size
	}
	return strings.TrimRight(text, ". "), 0, ""
}

// chineseClause reads a clause whose subject, if it names none, is who. It
// returns the subject that the next clause inherits.
func (r *reader) chineseClause(clause, who string) string {
	var g group
	clause = g.chineseAdverbs(clause)
	if rest, ok := strings.CutPrefix(clause, "我"); ok {
		who, clause = r.speaker, rest
		if rest, ok := cutAnyPrefix(rest, "们家", "们全家", "们", "家"); ok {
			if !containsAny(rest, "住在", "搬", "养了") {
				return ""
			}
			clause = rest
		} else if relative, rest, ok := r.chineseRelative(rest); ok {
			who, clause = relative, rest
		}
	} else if rest, ok := strings.CutPrefix(clause, "用户"); ok {
		who, clause = User, rest
	} else if name := r.chineseName(clause); name != "" {
		who, clause = name, strings.TrimSpace(clause[len(name):])
		if r.chineseKinship(name, clause) {
			return who
		}
	}
	if who == "" || clause == "" || r.chineseAttribute(who, clause) {
		return who
	}
	if rest := g.chineseAdverbs(clause); !r.chinesePredicate(who, rest, g) {
		return ""
	}
	return who
}

// chineseAdverbs notes and skips the words that may stand before a subject or a verb.
func (g *group) chineseAdverbs(clause string) string {
	for {
		if rest, ok := cutAnyPrefix(clause, "以前", "之前", "曾经", "过去", "原来", "原先", "从前", "小时候"); ok {
			g.formerly, clause = true, rest
		} else if rest, ok := cutAnyPrefix(clause, "也", "同时"); ok {
			g.also, clause = true, rest
		} else if rest, ok := cutAnyPrefix(clause, "但是", "不过", "可是", "而且", "其实", "因为", "所以", "另外", "后来", "然后", "请记住", "记住", "但",
			"现在", "目前", "如今", "最近", "今天", "昨天", "今年", "去年", "上个月", "上周", "这个月", "已经", "刚刚", "刚", "终于", "一直", "平时", "每天", "经常",
			"真的", "非常", "特别", "超级", "超", "很", "挺", "好", "比较", "还是", "还", "又", "都", "就", "正", " "); ok {
			clause = rest
		} else if rest, ok := cutAnyPrefix(clause, "不再", "不太", "不怎么", "从来不", "从不", "一点也不", "一点都不", "并不", "不"); ok && !g.negated {
			g.negated, clause = true, rest
		} else {
			return clause
		}
	}
}

// chineseRoles pairs each word for a relative or pet with its English name, longer words first.
var chineseRoles = [...][2]string{
	{"女朋友", "girlfriend"}, {"男朋友", "boyfriend"}, {"好朋友", "friend"}, {"朋友", "friend"}, {"老婆", "wife"}, {"妻子", "wife"}, {"太太", "wife"},
	{"老公", "husband"}, {"丈夫", "husband"}, {"妈妈", "mother"}, {"母亲", "mother"}, {"爸爸", "father"}, {"父亲", "father"}, {"姐姐", "sister"},
	{"妹妹", "sister"}, {"哥哥", "brother"}, {"弟弟", "brother"}, {"儿子", "son"}, {"女儿", "daughter"}, {"同事", "colleague"}, {"同学", "classmate"},
	{"室友", "roommate"}, {"老板", "boss"}, {"经理", "boss"}, {"上司", "boss"}, {"领导", "boss"}, {"妈", "mother"}, {"爸", "father"}, {"姐", "sister"},
	{"哥", "brother"}, {"猫", "cat"}, {"狗", "dog"},
}

func cutChineseRole(text string) (role, rest string) {
	text = strings.TrimPrefix(text, "的")
	for _, pair := range chineseRoles {
		if rest, ok := strings.CutPrefix(text, pair[0]); ok {
			return pair[1], rest
		}
	}
	return "", text
}

// chineseRelative reads "的姐姐", "姐姐叫小芳" or "同事王明" after 我, and returns
// whom the rest of the clause is about.
func (r *reader) chineseRelative(text string) (who, rest string, ok bool) {
	role, rest := cutChineseRole(text)
	if role == "" {
		return "", "", false
	}
	name, introduced := cutAnyPrefix(rest, "的名字叫", "的名字是", "名叫", "叫")
	if introduced && utf8.RuneCountInString(name) <= 4 && !containsAny(name, "我", "你", "他", "她", "了") && name != "" {
		rest = ""
	} else if after, is := strings.CutPrefix(rest, "是"); is && after != "" && r.chineseName(after) == after {
		name, rest = after, ""
	} else if name = r.chineseName(rest); name != "" {
		rest = rest[len(name):]
	} else {
		return r.speaker + "'s " + role, rest, true
	}
	r.add(Statement{r.speaker, rolePredicate(role), name, stated, Sets})
	return name, rest, true
}

const surnames = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范廖贾夏韦傅邹孟熊秦邱江尹薛段雷侯陶贺顾郝龚邵"

// chineseName returns the personal name that text starts with, or "". With no
// spaces to go by, a name is known by its surname and by the word after it.
func (r *reader) chineseName(text string) string {
	if text != "" && isUpper(text[0]) {
		end := 1
		for end < len(text) && isLetter(text[end]) {
			end++
		}
		if r.lexicon.words[strings.ToLower(text[:end])] != 0 {
			return ""
		}
		return text[:end]
	}
	first, size := utf8.DecodeRuneInString(text)
	if size != 3 || !strings.ContainsRune(surnames+"小老阿", first) {
		return ""
	}
	if _, common := cutAnyPrefix(text, "小时", "小孩", "小猫", "小狗", "小朋友", "小区", "小学", "小说", "老师", "老板", "老家", "老人", "老公", "老婆", "老是", "老鼠", "阿姨",
		"周末", "周一", "周二", "周三", "周四", "周五", "周六", "周日", "周围", "马上", "曾经", "许多", "任何", "任务", "夏天", "程序", "熊猫", "谢谢", "何况", "顾客", "黄色"); common {
		return ""
	}
	for end := 6; end <= 9 && end <= len(text); end += 3 {
		rest := text[end:]
		if _, follows := cutAnyPrefix(rest, "在", "是", "住", "的", "和", "跟", "喜欢", "讨厌", "不", "很", "也", "对", "现在", "目前", "已经", "最", "搬", "来自", "以前", "今年", "从", "跳槽", "加入", "离开", "向"); (follows || rest == "") && utf8.ValidString(text[:end]) {
			return text[:end]
		}
	}
	return ""
}

// chineseKinship reads "是我的同事", "是李华的老板" or "和李华是朋友" after name.
func (r *reader) chineseKinship(name, clause string) bool {
	rest, mutual := cutAnyPrefix(clause, "和", "跟")
	if !mutual {
		var ok bool
		if rest, ok = strings.CutPrefix(clause, "是"); !ok {
			return false
		}
	}
	other := r.chineseName(rest)
	if after, ok := strings.CutPrefix(rest, "我"); ok {
		other, rest = r.speaker, after
	} else {
		rest = rest[len(other):]
	}
	role, rest := cutChineseRole(strings.TrimPrefix(rest, "是"))
	if mutual && (rest == "夫妻" || rest == "结婚了") {
		role, rest = "spouse", ""
	}
	if other == "" || role == "" || rest != "" {
		return false
	}
	if mutual {
		name, other = other, name
	}
	r.add(Statement{other, rolePredicate(role), name, stated, Sets})
	return true
}

func cutAnyPrefix(s string, prefixes ...string) (rest string, ok bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			return rest, true
		}
	}
	return s, false
}

func hasAnySuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}
